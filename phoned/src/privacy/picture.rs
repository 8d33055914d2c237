//! Crops and scales a screenshot and draws on it. Every number drawn is a screen coordinate, whatever the picture's size.

use std::convert::Infallible;
use std::io::Cursor;
use std::ops::Range;

use embedded_graphics::mono_font::MonoTextStyleBuilder;
use embedded_graphics::mono_font::ascii::FONT_9X15_BOLD;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use image::{DynamicImage, ImageFormat, RgbImage, imageops};
use phoned_proto::v1::TakeScreenshotResponse;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;

use super::black::{Blackness, FrontWindow};
use crate::device::secure_window;
use crate::screen::rect_to_proto;

const INK: Rgb888 = Rgb888::new(220, 0, 90);
/// Room for a four-digit label between two lines, in dots.
const MIN_GRID_GAP: f64 = 44.0;

pub enum Marks {
    None,
    Grid,
    Refs(Vec<(u32, Rect)>),
}

pub struct Drawing {
    /// In screen pixels, which differ from the picture's when `wm size` has an override.
    pub screen_short_side: i32,
    /// The part to keep.
    pub region: Option<Rect>,
    pub max_size: u32,
    pub marks: Marks,
    /// Areas to black out.
    pub hidden: Vec<Rect>,
    pub front: FrontWindow,
}

/// The picture, and how many screen pixels there are for each of its own.
pub fn decode(png: &[u8], screen_short_side: i32) -> Result<(RgbImage, f64)> {
    let picture = image::load_from_memory_with_format(png, ImageFormat::Png).map_err(broken)?.into_rgb8();
    let short_side = f64::from(picture.width().min(picture.height()));
    Ok((picture, if screen_short_side > 0 { f64::from(screen_short_side) / short_side } else { 1.0 }))
}

fn broken(error: image::ImageError) -> Error {
    Error::new(Reason::ScreenUnreadable, format!("the screenshot is broken: {error}"), "try again")
}

pub fn prepare(png: Vec<u8>, drawing: &Drawing) -> Result<TakeScreenshotResponse> {
    let Drawing { screen_short_side, region, max_size, ref marks, ref hidden, ref front } = *drawing;
    let (mut image, scale) = decode(&png, screen_short_side)?;
    let note = match front.blackness(&image, scale) {
        Blackness::Secure => return Err(secure_window()),
        Blackness::Unexplained => {
            "it is black: the app does not allow screenshots or shows nothing, or the screen is off"
        }
        Blackness::None => "",
    };
    // Only the picture knows the rotation of a screen that could not be read.
    let on_screen = |pixels: u32| (f64::from(pixels) * scale).round() as i32;
    let screen = Rect::new(0, 0, on_screen(image.width()), on_screen(image.height()));
    let region = region.map_or(Ok(screen), |region| check_region(region, screen))?;
    let response = |png, (width, height): (u32, u32)| TakeScreenshotResponse {
        png,
        width,
        height,
        scale: f64::from(region.width().max(region.height())) / f64::from(width.max(height)),
        note: note.to_owned(),
        region: Some(rect_to_proto(region)),
        ..Default::default()
    };
    let must_shrink = |image: &RgbImage| max_size != 0 && max_size < image.width().max(image.height());
    if region == screen && !must_shrink(&image) && matches!(marks, Marks::None) && hidden.is_empty() {
        return Ok(response(png, image.dimensions()));
    }

    hidden.iter().for_each(|area| black_out(&mut image, *area, scale));
    if region != screen {
        let (columns, rows) = pixels_of(&image, region, scale, 0.0);
        image =
            imageops::crop_imm(&image, columns.start, rows.start, columns.len() as u32, rows.len() as u32).to_image();
    }
    if must_shrink(&image) {
        image = DynamicImage::from(image).thumbnail(max_size, max_size).into_rgb8();
    }
    let mut answer = response(Vec::new(), image.dimensions());
    // The font is small, so on a large picture each of its dots is several pixels.
    let dot = (image.width().min(image.height()) / 450).max(1);
    let mut canvas = Canvas { image, region, dot, screen_per_dot: answer.scale * f64::from(dot) };
    match marks {
        Marks::None => {}
        Marks::Grid => canvas.grid(),
        Marks::Refs(controls) => canvas.refs(controls),
    }
    canvas.image.write_to(&mut Cursor::new(&mut answer.png), ImageFormat::Png).map_err(broken)?;
    Ok(answer)
}

fn check_region(region: Rect, screen: Rect) -> Result<Rect> {
    let shown = |Rect { left, top, right, bottom }| format!("{left},{top},{right},{bottom}");
    let fault = match () {
        () if region.left >= region.right || region.top >= region.bottom => "is empty",
        () if !screen.encloses(region) => "is not all on the screen",
        () => return Ok(region),
    };
    let hint = format!("give its left, top, right and bottom, within {}", shown(screen));
    Err(Error::invalid(format!("the region {} {fault}", shown(region)), hint))
}

/// The columns and the rows that show any of `area`, and `margin` more on each side.
fn pixels_of(image: &RgbImage, area: Rect, scale: f64, margin: f64) -> (Range<u32>, Range<u32>) {
    let span = |from: i32, to: i32, length: u32| {
        let (from, to) = ((f64::from(from) / scale - margin).floor(), (f64::from(to) / scale + margin).ceil());
        (from as u32).min(length - 1)..(to as u32).min(length)
    };
    (span(area.left, area.right, image.width()), span(area.top, area.bottom, image.height()))
}

fn black_out(image: &mut RgbImage, area: Rect, scale: f64) {
    let ((columns, rows), line) = (pixels_of(image, area, scale, 2.0), image.width() as usize * 3);
    for row in image.chunks_mut(line).skip(rows.start as usize).take(rows.len()) {
        row[columns.start as usize * 3..][..columns.len() * 3].fill(0);
    }
}

struct Canvas {
    image: RgbImage,
    /// The part of the screen that it shows.
    region: Rect,
    dot: u32,
    screen_per_dot: f64,
}

impl Canvas {
    fn dots(&self, screen_pixels: i32) -> i32 {
        (f64::from(screen_pixels) / self.screen_per_dot).round() as i32
    }

    fn grid(&mut self) {
        let fits = |step: &i32| f64::from(*step) / self.screen_per_dot >= MIN_GRID_GAP;
        let step = [50, 100, 200, 250, 500].into_iter().find(fits).unwrap_or(1000);
        let size = self.size();
        let lines = |start: i32, length: u32| -> Vec<_> {
            (start / step + 1..)
                .map(|n| (n * step, self.dots(n * step - start)))
                .take_while(|(_, at)| i64::from(*at) < i64::from(length))
                .collect()
        };
        let (columns, rows) = (lines(self.region.left, size.width), lines(self.region.top, size.height));
        for (_, x) in &columns {
            let Ok(()) = self.fill_solid(&Rectangle::new(Point::new(*x, 0), Size::new(1, size.height)), INK);
        }
        for (_, y) in &rows {
            let Ok(()) = self.fill_solid(&Rectangle::new(Point::new(0, *y), Size::new(size.width, 1)), INK);
        }
        for (number, x) in columns {
            self.tag(&number.to_string(), Point::new(x + 1, 0));
        }
        for (number, y) in rows {
            self.tag(&number.to_string(), Point::new(0, y + 1));
        }
    }

    fn refs(&mut self, controls: &[(u32, Rect)]) {
        let region = self.region;
        let corner = |canvas: &Self, x, y| Point::new(canvas.dots(x - region.left), canvas.dots(y - region.top));
        let controls = controls.iter().filter(|(_, bounds)| bounds.overlaps(region));
        for (_, bounds) in controls.clone() {
            let frame = Rectangle::with_corners(
                corner(self, bounds.left, bounds.top),
                corner(self, bounds.right - 1, bounds.bottom - 1),
            );
            let Ok(()) = frame.into_styled(PrimitiveStyle::with_stroke(INK, 1)).draw(self);
        }
        let mut tags: Vec<Rectangle> = Vec::new();
        for (number, bounds) in controls {
            // A list and its first row share a corner, and one tag must not hide the other.
            let text = number.to_string();
            let size = Size::new(
                FONT_9X15_BOLD.character_size.width * text.len() as u32,
                FONT_9X15_BOLD.character_size.height,
            );
            let mut tag = Rectangle::new(corner(self, bounds.left.max(region.left), bounds.top.max(region.top)), size);
            while let Some(other) = tags.iter().find(|other| !other.intersection(&tag).is_zero_sized()) {
                tag.top_left.x = other.top_left.x + other.size.width as i32 + 3;
            }
            self.tag(&text, tag.top_left);
            tags.push(tag);
        }
    }

    fn tag(&mut self, text: &str, at: Point) {
        let style =
            MonoTextStyleBuilder::new().font(&FONT_9X15_BOLD).text_color(Rgb888::WHITE).background_color(INK).build();
        let Ok(_) = Text::with_baseline(text, at, style, Baseline::Top).draw(self);
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.image.width() / self.dot, self.image.height() / self.dot)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let (area, dot) = (self.bounding_box(), self.dot);
        for Pixel(at, color) in pixels.into_iter().filter(|Pixel(at, _)| area.contains(*at)) {
            for offset in 0..dot * dot {
                let (x, y) = (at.x.unsigned_abs() * dot + offset % dot, at.y.unsigned_abs() * dot + offset / dot);
                self.image.put_pixel(x, y, [color.r(), color.g(), color.b()].into());
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn black(width: u32, height: u32) -> Vec<u8> {
        let mut png = Vec::new();
        RgbImage::new(width, height).write_to(&mut Cursor::new(&mut png), ImageFormat::Png).unwrap();
        png
    }

    fn with_grid(png: Vec<u8>, screen_short_side: i32, max_size: u32) -> Result<TakeScreenshotResponse> {
        prepare(
            png,
            &Drawing {
                screen_short_side,
                region: None,
                max_size,
                marks: Marks::Grid,
                hidden: Vec::new(),
                front: FrontWindow::default(),
            },
        )
    }

    fn grid_columns(response: &TakeScreenshotResponse) -> Vec<f64> {
        let image = image::load_from_memory(&response.png).unwrap().into_rgb8();
        let inked = (0..image.width()).filter(|x| image.get_pixel(*x, image.height() - 3).0 != [0, 0, 0]);
        inked.map(|x| f64::from(x) * response.scale).collect()
    }

    #[test]
    fn grid_lines_stand_at_screen_coordinates_however_the_picture_is_scaled() {
        let shrunk = with_grid(black(1000, 2000), 1000, 500).unwrap();
        assert_eq!((shrunk.width, shrunk.height, shrunk.scale), (250, 500, 4.0));
        assert_eq!(grid_columns(&shrunk), [200.0, 400.0, 600.0, 800.0]);

        let overridden = with_grid(black(800, 400), 200, 0).unwrap();
        assert_eq!(grid_columns(&overridden), [50.0, 100.0, 150.0, 200.0, 250.0, 300.0, 350.0]);
    }

    #[test]
    fn a_cut_picture_is_an_error() {
        assert_eq!(with_grid(black(300, 300)[..60].to_vec(), 300, 200).unwrap_err().reason, Reason::ScreenUnreadable);
    }
}
