//! A picture as a grid of hashes: enough to say where two differ, and nothing of what they show.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};

use image::RgbImage;
use phoned_wire::Rect;

/// In pixels of the picture.
const SIDE: usize = 32;
/// A clock's next digit, or a spinner's next position, is within this many tiles of the last.
const NEAR: usize = 2;

/// A column and a row.
pub type Tile = (usize, usize);

pub struct Tiles {
    size: (u32, u32),
    columns: usize,
    /// Row by row. `None` where the picture is not to be compared.
    hashes: Vec<Option<u64>>,
}

impl Tiles {
    /// `left_out` is in screen pixels, of which there are `scale` for each of the picture's.
    pub fn of(picture: &RgbImage, scale: f64, left_out: &[Rect]) -> Self {
        let (width, mut hashes) = ((picture.width() as usize).max(1), Vec::new());
        let columns = width.div_ceil(SIDE);
        let edge = |tiles: usize| ((tiles * SIDE) as f64 * scale) as i32;
        for (row, band) in picture.as_raw().chunks(width * 3 * SIDE).enumerate() {
            let mut hashers = vec![DefaultHasher::new(); columns];
            for line in band.chunks(width * 3) {
                hashers.iter_mut().zip(line.chunks(SIDE * 3)).for_each(|(hasher, pixels)| hasher.write(pixels));
            }
            hashes.extend(hashers.iter().enumerate().map(|(column, hasher)| {
                let area = Rect::new(edge(column), edge(row), edge(column + 1), edge(row + 1));
                (!left_out.iter().any(|other| other.overlaps(area))).then(|| hasher.finish())
            }));
        }
        Self { size: picture.dimensions(), columns, hashes }
    }

    /// `None` for a picture of another size.
    pub fn differences(&self, other: &Self) -> Option<BTreeSet<Tile>> {
        let pairs = self.hashes.iter().zip(&other.hashes).enumerate();
        let differing = pairs.filter(|(_, (one, other))| one.is_some() && other.is_some() && one != other);
        (self.size == other.size).then(|| differing.map(|(at, _)| (at % self.columns, at / self.columns)).collect())
    }
}

/// How many of `tiles` are neither in `others` nor near one of them.
pub fn count_apart(tiles: &BTreeSet<Tile>, others: &BTreeSet<Tile>) -> usize {
    let around = |at: usize| at.saturating_sub(NEAR)..=at + NEAR;
    let is_near = |(x, y): Tile| around(x).any(|x| around(y).any(|y| others.contains(&(x, y))));
    tiles.iter().filter(|tile| !is_near(**tile)).count()
}
