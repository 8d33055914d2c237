//! Compiles the `.proto` files with `protox`, so that building needs no `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=phoned");
    let mut files = fs::read_dir("phoned/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();

    let descriptors = protox::compile(files, ["."])?;
    let encoded = descriptors.encode_to_vec();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), &encoded)?;
    tonic_prost_build::configure().compile_fds(descriptors)?;
    // Zero values are written out, so that a script can read `.bounds.left` without a default.
    pbjson_build::Builder::new().register_descriptors(&encoded)?.emit_fields().build(&[".phoned"])?;
    Ok(())
}
