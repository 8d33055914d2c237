//! How the screen looks: a list of boxes that both the web page and screenshots draw.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Size};
use embedded_graphics::text::{Baseline, Text};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use phoned_wire::{Flags, Node, Rect, WindowKind};
use serde::Serialize;

use crate::phone::overlay::mark::{Mark, grown};
use crate::phone::overlay::panels::{Button, Inset, Panel};
use crate::phone::scene::Scene;

type Colour = [u8; 3];

const BLACK: Colour = [0, 0, 0];
const WHITE: Colour = [255, 255, 255];
const INK: Colour = [28, 27, 31];
const GREY: Colour = [130, 130, 138];
const PAPER: Colour = [250, 249, 253];
const PANEL: Colour = [226, 228, 236];
const FOCUS: Colour = [208, 222, 255];
const ACCENT: Colour = [38, 94, 200];
const OVERLAY: Colour = [44, 38, 74];
const GO: Colour = [24, 128, 72];
const HALT: Colour = [190, 48, 48];
const AMBER: Colour = [255, 196, 0];
const INSET_LINE: i32 = 8;
/// The font is enlarged this many times.
const ZOOM: i32 = 2;
/// A replayed dump may claim any size.
const MAX_SIDE: i32 = 8000;

#[derive(Serialize)]
pub struct Picture {
    width: i32,
    height: i32,
    /// Bottom first.
    shapes: Vec<Shape>,
    /// Where Pause is, so that the page can press it as the pointer lands.
    pause: Option<Rect>,
}

#[derive(Serialize)]
struct Shape {
    bounds: Rect,
    fill: Option<Colour>,
    text: String,
    ink: Colour,
    centred: bool,
    /// With this, only the edge is filled.
    edge: Option<Edge>,
}

#[derive(Clone, Copy, Serialize)]
struct Edge {
    width: i32,
    round: bool,
}

impl Shape {
    fn block(bounds: Rect, fill: Colour) -> Self {
        Self { bounds, fill: Some(fill), text: String::new(), ink: INK, centred: false, edge: None }
    }
}

impl Picture {
    fn black(scene: &Scene) -> Self {
        let (width, height) = (scene.tree.width.clamp(1, MAX_SIDE), scene.tree.height.clamp(1, MAX_SIDE));
        Self { width, height, shapes: vec![Shape::block(Rect::new(0, 0, width, height), BLACK)], pause: None }
    }

    pub fn of(scene: &Scene) -> Self {
        Self::captured(scene, false)
    }

    /// A capture has black in place of a secure app's windows, and all else as it is.
    pub fn captured(scene: &Scene, is_app_secure: bool) -> Self {
        let mut picture = Self::under_overlay(scene, is_app_secure);
        if scene.tree.screen_off {
            return picture;
        }
        scene.mark.into_iter().for_each(|mark| picture.add_mark(mark));
        scene.panels.iter().rev().for_each(|panel| picture.add_panel(panel));
        picture.pause = scene.buttons().find(|(button, _)| *button == Button::Pause).map(|(_, bounds)| bounds);
        picture
    }

    /// A capture without the owner's controls.
    pub fn under_overlay(scene: &Scene, is_app_secure: bool) -> Self {
        let mut picture = Self::black(scene);
        if scene.tree.screen_off {
            return picture;
        }
        for (position, layer) in scene.layers.iter().rev().enumerate() {
            if is_app_secure && layer.window.kind == WindowKind::Application {
                picture.shapes.push(Shape::block(layer.window.bounds, BLACK));
                continue;
            }
            let is_page = position == 0 && layer.window.kind == WindowKind::Application;
            picture.shapes.push(Shape::block(layer.window.bounds, if is_page { PAPER } else { PANEL }));
            layer.views.iter().for_each(|view| picture.add(&view.node));
        }
        if let Some(toast) = scene.tree.toasts.last() {
            let bounds =
                Rect::new(picture.width / 5, picture.height - 330, picture.width * 4 / 5, picture.height - 220);
            picture.shapes.push(Shape {
                text: toast.text.clone(),
                ink: WHITE,
                centred: true,
                ..Shape::block(bounds, INK)
            });
        }
        picture
    }

    /// A bright line on a dark one, so that one of the two stands out on anything.
    fn add_mark(&mut self, Mark { bounds, line_width, is_ring }: Mark) {
        for (inset, colour) in [(0, BLACK), (line_width / 4, AMBER)] {
            let edge = Some(Edge { width: line_width - 2 * inset, round: is_ring });
            self.shapes.push(Shape { edge, ..Shape::block(grown(bounds, -inset), colour) });
        }
    }

    /// The font has one size, so a small picture has no words.
    fn add_inset(&mut self, Inset { bounds: frame, scene, target }: &Inset) {
        let whole = Self::of(scene);
        let shrunk = |area: Rect| {
            let area = area.intersection(Rect::new(0, 0, whole.width, whole.height));
            let x = |x| frame.left + x * frame.width() / whole.width;
            let y = |y| frame.top + y * frame.height() / whole.height;
            Rect::new(x(area.left), y(area.top), x(area.right), y(area.bottom))
        };
        let blocks = whole.shapes.iter().filter_map(|shape| Some(Shape::block(shrunk(shape.bounds), shape.fill?)));
        self.shapes.extend(blocks);
        if let Some(target) = target {
            self.add_mark(Mark { bounds: grown(shrunk(*target), INSET_LINE), line_width: INSET_LINE, is_ring: false });
        }
    }

    fn add_panel(&mut self, panel: &Panel) {
        self.shapes.push(Shape::block(panel.bounds, OVERLAY));
        panel.inset.iter().for_each(|inset| self.add_inset(inset));
        for (text, bounds) in &panel.lines {
            self.shapes.push(Shape {
                bounds: *bounds,
                fill: None,
                text: text.clone(),
                ink: WHITE,
                centred: false,
                edge: None,
            });
        }
        for (button, bounds) in &panel.buttons {
            let fill = match button {
                Button::Go | Button::Resume | Button::AllowOnce | Button::AllowForTask | Button::AllowAlways => GO,
                Button::Busy | Button::Stop | Button::Deny => HALT,
                Button::DontAsk | Button::Pause | Button::Talk | Button::SendTalk | Button::CloseTalk => ACCENT,
                Button::OpenLiveView | Button::CloseLiveView | Button::TalkToBackground | Button::Bring => ACCENT,
            };
            self.shapes.push(Shape {
                text: button.label().into(),
                ink: WHITE,
                centred: true,
                ..Shape::block(*bounds, fill)
            });
        }
    }

    fn add(&mut self, node: &Node) {
        let text = if node.text.is_empty() { &node.description } else { &node.text }.clone();
        let mut shape = Shape { bounds: node.bounds, fill: None, text, ink: INK, centred: false, edge: None };
        if node.is(Flags::EDITABLE) {
            shape.fill = Some(if node.is(Flags::FOCUSED) { FOCUS } else { PANEL });
            shape.ink = if node.is(Flags::SHOWING_HINT) { GREY } else { INK };
        } else if node.is(Flags::CHECKABLE) {
            let on = node.is(Flags::CHECKED);
            let bounds = Rect { left: node.bounds.left.max(node.bounds.right - 176), ..node.bounds };
            let state = Shape::block(bounds, if on { ACCENT } else { GREY });
            self.shapes.push(Shape { text: if on { "on" } else { "off" }.into(), ink: WHITE, centred: true, ..state });
        } else if let Some(range) = node.range.filter(|range| range.max > range.min) {
            let filled = node.bounds.width() as f32 * (range.current - range.min) / (range.max - range.min);
            self.shapes.push(Shape::block(Rect { right: node.bounds.left + filled as i32, ..node.bounds }, FOCUS));
        } else if node.class_name() == "ProgressBar" {
            shape.text = "...".into();
        } else if node.is(Flags::CLICKABLE) && !shape.text.is_empty() {
            shape.fill = Some(if node.is(Flags::ENABLED) { ACCENT } else { GREY });
            (shape.ink, shape.centred) = (WHITE, true);
        }
        if shape.fill.is_some() || !shape.text.is_empty() {
            self.shapes.push(shape);
        }
    }

    pub fn png(&self) -> image::ImageResult<Vec<u8>> {
        let mut canvas = Canvas { pixels: vec![0; self.width as usize * self.height as usize * 3], width: self.width };
        for shape in &self.shapes {
            let bounds = shape.bounds.intersection(Rect::new(0, 0, self.width, self.height));
            match (shape.fill, shape.edge) {
                (Some(fill), Some(edge)) => canvas.outline(shape.bounds, edge, bounds, fill),
                (Some(fill), None) => canvas.fill(bounds, fill),
                (None, _) => {}
            }
            canvas.write(shape, bounds);
        }
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up);
        encoder.write_image(&canvas.pixels, self.width as u32, self.height as u32, ExtendedColorType::Rgb8)?;
        Ok(png)
    }
}

struct Canvas {
    pixels: Vec<u8>,
    width: i32,
}

impl Canvas {
    /// `area` lies within the canvas.
    fn fill(&mut self, area: Rect, colour: Colour) {
        let row = colour.repeat(area.width() as usize);
        for y in area.top..area.bottom {
            let start = (y * self.width + area.left) as usize * 3;
            self.pixels[start..start + row.len()].copy_from_slice(&row);
        }
    }

    /// A round `area` is as high as it is wide. `clip` lies within the canvas.
    fn outline(&mut self, area: Rect, edge: Edge, clip: Rect, colour: Colour) {
        // Where a shape begins and ends in row `y`, if it reaches that row.
        let span = |shape: Rect, y: i32| {
            let (radius, rise) = (shape.width() / 2, y - shape.center().y);
            let indent = if edge.round { radius - (radius * radius - rise * rise).max(0).isqrt() } else { 0 };
            (shape.top..shape.bottom).contains(&y).then_some((shape.left + indent, shape.right - indent))
        };
        for y in clip.top..clip.bottom {
            let Some((left, right)) = span(area, y) else { continue };
            let (hole_left, hole_right) = span(grown(area, -edge.width), y).unwrap_or((right, right));
            for (from, to) in [(left, hole_left), (hole_right, right)] {
                self.fill(Rect::new(from, y, to, y + 1).intersection(clip), colour);
            }
        }
    }

    fn write(&mut self, shape: &Shape, clip: Rect) {
        let glyph = FONT_10X20.character_size;
        let (glyph_width, glyph_height) = (glyph.width as i32 * ZOOM, glyph.height as i32 * ZOOM);
        let fitting = shape.text.chars().take((clip.width() / glyph_width) as usize);
        let text: String = fitting.map(|character| if matches!(character, '•') { '*' } else { character }).collect();
        let spare = clip.width() - text.chars().count() as i32 * glyph_width;
        let left = clip.left + if shape.centred { spare / 2 } else { spare.min(12) };
        let mut pen = Pen { canvas: self, left, top: clip.center().y - glyph_height / 2, clip, ink: shape.ink };
        let style = MonoTextStyle::new(&FONT_10X20, BinaryColor::On);
        let Ok(_) = Text::with_baseline(&text, Default::default(), style, Baseline::Top).draw(&mut pen);
    }
}

/// Draws a font's pixels enlarged, moved and clipped.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    left: i32,
    top: i32,
    clip: Rect,
    ink: Colour,
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.clip.width() as u32, self.clip.height() as u32)
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, _) in pixels {
            let (x, y) = (self.left + point.x * ZOOM, self.top + point.y * ZOOM);
            self.canvas.fill(Rect::new(x, y, x + ZOOM, y + ZOOM).intersection(self.clip), self.ink);
        }
        Ok(())
    }
}
