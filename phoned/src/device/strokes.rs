//! Touches that one straight line cannot describe.

use std::time::Duration;

use phoned_wire::Point;

#[derive(Clone, Debug)]
pub enum Strokes {
    DoubleTap(Point),
    /// Each finger goes from its first point to its second.
    Pinch {
        fingers: [[Point; 2]; 2],
        travel: Duration,
    },
    /// One finger, at an even speed.
    Path {
        points: Vec<Point>,
        travel: Duration,
    },
}

impl Strokes {
    /// Each straight piece that a finger covers.
    pub fn legs(&self) -> Vec<[Point; 2]> {
        match self {
            Self::DoubleTap(at) => vec![[*at, *at]],
            Self::Pinch { fingers, .. } => fingers.to_vec(),
            Self::Path { points, .. } => points.windows(2).map(|leg| [leg[0], leg[1]]).collect(),
        }
    }

    /// Where the first finger lands.
    pub fn start(&self) -> Option<Point> {
        self.legs().first().map(|[from, _]| *from)
    }

    /// In pixels.
    pub fn length(points: &[Point]) -> f64 {
        points.windows(2).map(|leg| f64::from(leg[1].x - leg[0].x).hypot(f64::from(leg[1].y - leg[0].y))).sum()
    }

    /// Points along a leg, at most `spacing` pixels apart. The last is its end, and its start is left out.
    pub fn along(leg @ [from, to]: [Point; 2], spacing: f64) -> impl Iterator<Item = Point> {
        let count = ((Self::length(&leg) / spacing.max(1.0)).ceil() as i32).max(1);
        (1..=count).map(move |n| Point::new(from.x + (to.x - from.x) * n / count, from.y + (to.y - from.y) * n / count))
    }
}
