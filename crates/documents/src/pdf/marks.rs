//! What a page draws, and which of its letters a reader can see.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, ParamCurveExtrema, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};

use crate::{Unreadable, limits};

/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;
/// Pictures that take more of a page are no logo or signature.
const SCAN_SHARE: f64 = 0.15;

pub struct Letter {
    pub text: String,
    /// On the baseline, in points from the page's top left corner.
    pub origin: Point,
    /// Of the writing, with a length of 1.
    pub direction: Vec2,
    pub width: f64,
    pub size: f64,
    pub is_struck: bool,
    is_invisible: bool,
    is_white: bool,
    /// How many patches were drawn before it.
    patches_below: usize,
}

/// An area that is painted or pictured.
struct Patch {
    area: Rect,
    is_white: bool,
    is_opaque: bool,
}

pub struct Marks {
    pub letters: Vec<Letter>,
    pub has_unread_scan: bool,
    pub has_drawing: bool,
}

struct Recorder {
    deadline: Instant,
    page: Rect,
    letters: Vec<Letter>,
    patches: Vec<Patch>,
    /// Level lines, which may strike letters out.
    rules: Vec<Rect>,
    pictured_area: f64,
    /// Each with whether it is just that rectangle.
    clips: Vec<(Rect, bool)>,
    /// For each open group, whether it hides what is below.
    groups: Vec<bool>,
}

impl Marks {
    pub fn of<'a>(
        page: &Page<'a>,
        cache: &InterpreterCache<'a>,
        deadline: Instant,
    ) -> Result<Marks, Unreadable> {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let transform = page.initial_transform(true).to_kurbo();
        let mut context = Context::new(transform, area, cache, page.xref(), InterpreterSettings::default());
        let (letters, patches, rules, clips, groups) = Default::default();
        let mut recorder =
            Recorder { deadline, page: area, letters, patches, rules, pictured_area: 0.0, clips, groups };
        recorder.rules.extend(strike_annotations(page, transform));
        let run = || {
            interpret_page(page, &mut context, &mut recorder);
            recorder.finish()
        };
        panic::catch_unwind(AssertUnwindSafe(run))
            .map_err(|payload| payload.downcast_ref().copied().unwrap_or(Unreadable::DamagedPdf))
    }
}

/// A line through the middle of each stretch that a reviewer struck out.
fn strike_annotations(page: &Page, transform: Affine) -> Vec<Rect> {
    let Some(annotations) = page.raw().get::<Array>(b"Annots".as_slice()) else { return Vec::new() };
    let is_strike =
        |it: &Dict| it.get::<Name>(b"Subtype".as_slice()).is_some_and(|kind| &*kind == b"StrikeOut");
    let mut rules = Vec::new();
    for strike in annotations.filter_iter::<Dict>().filter(is_strike) {
        let Some(corners) = strike.get::<Array>(b"QuadPoints".as_slice()) else { continue };
        for quad in corners.filter_iter::<f64>().collect::<Vec<_>>().chunks_exact(8) {
            let corner = |index: usize| transform * Point::new(quad[2 * index], quad[2 * index + 1]);
            let area = Rect::from_points(corner(0), corner(1)).union_pt(corner(2)).union_pt(corner(3));
            rules.push(Rect::new(area.x0, area.center().y, area.x1, area.center().y));
        }
    }
    rules
}

impl Recorder {
    /// The interpreter has no way to be stopped but this, which prints nothing.
    fn check_limits(&self) {
        let marks = self.letters.len() + self.patches.len() + self.rules.len();
        if marks > limits::PDF_MARKS || Instant::now() > self.deadline {
            panic::resume_unwind(Box::new(Unreadable::TooIntricate));
        }
    }

    fn finish(mut self) -> Marks {
        let is_scan = self.pictured_area > SCAN_SHARE * self.page.area();
        let (mut letters, mut has_recognized_text) = (Vec::new(), false);
        for mut letter in std::mem::take(&mut self.letters) {
            self.check_limits();
            let up = Vec2::new(letter.direction.y, -letter.direction.x);
            let middle = letter.origin + letter.direction * letter.width / 2.0 + up * 0.3 * letter.size;
            let (below, above) = self.patches.split_at(letter.patches_below);
            let is_on_white =
                || below.iter().rfind(|it| it.area.contains(middle)).is_none_or(|it| it.is_white);
            // OCR lays invisible letters over a scan. Anywhere else, they are hidden.
            let is_hidden = if letter.is_invisible { !is_scan } else { letter.is_white && is_on_white() };
            if is_hidden || !self.page.contains(middle) {
                continue;
            }
            has_recognized_text |= letter.is_invisible;
            let strikes = |rule: &Rect| {
                (rule.x0..rule.x1).contains(&middle.x)
                    && rule.height() < 0.2 * letter.size
                    && (rule.center().y - middle.y).abs() < 0.17 * letter.size
            };
            letter.is_struck = (letter.direction.x > 0.99 && self.rules.iter().any(strikes))
                || above.iter().any(|patch| patch.is_opaque && patch.area.contains(middle));
            letters.push(letter);
        }
        let has_drawing = self.pictured_area > 0.0 || self.patches.iter().any(|patch| !patch.is_white);
        Marks { letters, has_unread_scan: is_scan && !has_recognized_text, has_drawing }
    }

    fn clipped(&self, area: Rect) -> (Rect, bool) {
        let (clip, is_exact) = self.clips.last().copied().unwrap_or((self.page, true));
        (area.intersect(clip), is_exact)
    }
}

impl<'a> Device<'a> for Recorder {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let [red, green, blue, alpha] = color(&props.paint);
        for glyph in run.glyphs() {
            self.check_limits();
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            let (along, up) =
                (transform * Point::new(1.0, 0.0) - origin, transform * Point::new(0.0, EM) - origin);
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let text = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => char::REPLACEMENT_CHARACTER.to_string(),
            };
            if along.hypot().is_normal() && up.hypot().is_normal() {
                self.letters.push(Letter {
                    text,
                    origin,
                    direction: along.normalize(),
                    width: along.hypot() * advance.map_or(EM / 2.0, f64::from),
                    size: up.hypot(),
                    is_struck: false,
                    is_invisible: matches!(mode, DrawMode::Invisible) || alpha == 0,
                    is_white: red.min(green).min(blue) > 250,
                    patches_below: self.patches.len(),
                });
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.check_limits();
        let [red, green, blue, alpha] = color(&props.paint);
        let (path, is_white) = (props.transform * path, red.min(green).min(blue) > 250);
        let (area, is_exact) = self.clipped(path.bounding_box());
        match mode {
            _ if alpha == 0 => {}
            DrawMode::Invisible => {}
            DrawMode::Stroke(_) => {
                let lines = path.segments().filter(|it| !is_white && matches!(it, PathSeg::Line(_)));
                self.rules.extend(lines.map(|line| ParamCurveExtrema::bounding_box(&line)));
            }
            _ if area.height() < 3.0 => self.rules.extend((!is_white).then_some(area)),
            _ => {
                let is_solid =
                    alpha == u8::MAX && props.blend_mode == BlendMode::Normal && props.soft_mask.is_none();
                let is_opaque =
                    is_solid && is_exact && is_rectangle(&path) && self.groups.iter().all(|it| *it);
                self.patches.push(Patch { area, is_white, is_opaque });
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.check_limits();
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let (area, _) = self.clipped(props.transform.transform_rect_bbox(pixels));
        self.pictured_area += area.area();
        self.patches.push(Patch { area, is_white: false, is_opaque: false });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.check_limits();
        let (area, is_exact) = self.clipped(clip.path.bounding_box());
        self.clips.push((area, is_exact && is_rectangle(&clip.path)));
    }

    fn begin_marked_content(&mut self, _: &[u8], _: Option<&Dict<'_>>) {
        self.check_limits();
    }

    fn pop_clip(&mut self) {
        self.check_limits();
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.check_limits();
        self.groups.push(opacity >= 1.0 && mask.is_none() && blend == BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}

/// A pattern counts as grey that can be seen through.
fn color(paint: &Paint) -> [u8; 4] {
    match paint {
        Paint::Color(color) => color.to_rgba().to_rgba8(),
        Paint::Pattern(_) => [128; 4],
    }
}

fn is_rectangle(path: &BezPath) -> bool {
    path.segments().count() <= 5 && path.area().abs() > 0.99 * path.bounding_box().area()
}
