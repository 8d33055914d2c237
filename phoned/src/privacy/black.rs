//! Says why a screenshot is black. Android leaves a secure window black in a capture, and reports success.

use image::RgbImage;
use phoned_wire::{Point, Rect, Tree, WindowKind};

/// A navigation handle, a toast or a mark may be drawn over the window and be in no list.
const BLACK_SHARE: f64 = 0.97;
/// A window is sampled this many screen pixels apart.
const STEP: usize = 8;

/// The window of the app in front, as the tree has it.
#[derive(Default)]
pub struct FrontWindow {
    /// `None` for the whole picture.
    bounds: Option<Rect>,
    /// What is drawn over it.
    covers: Vec<Rect>,
    /// Where it says that it shows text.
    texts: Vec<Rect>,
}

#[derive(Debug, PartialEq)]
pub enum Blackness {
    None,
    /// It may be secure, or show nothing.
    Unexplained,
    /// Even its text is black.
    Secure,
}

impl FrontWindow {
    pub fn of(tree: &Tree) -> Self {
        let is_front =
            |index: &usize| tree.windows[*index].kind == WindowKind::Application && tree.windows[*index].active;
        let Some(index) = (0..tree.windows.len()).find(is_front).filter(|_| !tree.screen_off) else {
            return Self::default();
        };
        let (window, above) = (&tree.windows[index], tree.windows[..index].iter().map(|window| window.bounds));
        let texts = window.nodes.iter().filter(|node| !node.text.trim().is_empty()).map(|node| node.bounds).collect();
        Self { bounds: Some(window.bounds), covers: above.chain(tree.overlay.iter().copied()).collect(), texts }
    }

    /// `scale` is screen pixels for each pixel of the picture.
    pub fn blackness(&self, picture: &RgbImage, scale: f64) -> Blackness {
        let side = |pixels: u32| (f64::from(pixels) * scale) as i32;
        let whole = Rect::new(0, 0, side(picture.width()), side(picture.height()));
        // `None` if none of the area shows.
        let black_share = |area: Rect, step: usize| {
            let area = area.intersection(whole);
            let row = |y| (area.left..area.right).step_by(step).map(move |x| Point::new(x, y));
            let points = (area.top..area.bottom).step_by(step).flat_map(row);
            let (mut black, mut all) = (0_u32, 0_u32);
            for Point { x, y } in points.filter(|point| !self.covers.iter().any(|cover| cover.contains(*point))) {
                let pixel = picture.get_pixel_checked((f64::from(x) / scale) as u32, (f64::from(y) / scale) as u32);
                (black, all) = (black + u32::from(pixel.is_some_and(|pixel| pixel.0 == [0; 3])), all + 1);
            }
            (all > 0).then(|| f64::from(black) / f64::from(all))
        };
        // The system bars are drawn over its ends, and a dump does not list them.
        let (window, bar) = (self.bounds.unwrap_or(whole), whole.height() / 16);
        let middle = window.intersection(Rect { top: bar, bottom: whole.bottom - bar, ..whole });
        if black_share(middle, STEP).is_none_or(|share| share < BLACK_SHARE) {
            return Blackness::None;
        }
        // A black theme is nearly as black, but its letters show.
        let texts: Vec<_> = self.texts.iter().take(64).filter_map(|text| black_share(*text, 2)).collect();
        match texts.iter().filter(|share| **share < 1.0).count() {
            _ if texts.is_empty() => Blackness::Unexplained,
            showing if showing * 4 <= texts.len() && texts.len() > 1 => Blackness::Secure,
            0 => Blackness::Unexplained,
            _ => Blackness::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_black_theme_is_not_taken_for_a_secure_window() {
        let texts = vec![Rect::new(0, 100, 200, 140), Rect::new(0, 200, 200, 240)];
        let window = FrontWindow { bounds: None, covers: vec![Rect::new(0, 0, 400, 90)], texts };
        let mut picture = RgbImage::from_fn(200, 400, |_, y| [if y < 45 { 255 } else { 0 }; 3].into());
        assert_eq!(window.blackness(&picture, 2.0), Blackness::Secure);
        assert_eq!(FrontWindow::default().blackness(&picture, 2.0), Blackness::None);
        assert_eq!(FrontWindow::default().blackness(&RgbImage::new(200, 400), 2.0), Blackness::Unexplained);
        picture.put_pixel(10, 60, [200; 3].into());
        assert_eq!(window.blackness(&picture, 2.0), Blackness::None);
    }
}
