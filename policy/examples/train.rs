//! Trains the classifier on `labels/`, and writes `labels.bin`.

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = Vec::new();
    for entry in fs::read_dir(folder.join("labels"))? {
        let path = entry?.path();
        files.push((path.display().to_string(), fs::read_to_string(path)?));
    }
    files.sort();
    let model = phoned_policy::train(&files)?;
    fs::write(folder.join("labels.bin"), &model)?;
    println!("wrote labels.bin: {} bytes from {} files", model.len(), files.len());
    Ok(())
}
