//! Drug swaps found against false alarms, as SVG.

use maud::{Markup, html};

use crate::{CheckScores, CurvePoint};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 280.0;
/// Room around the axes for a marker that lies on one.
const EDGE: f64 = 6.0;
const TICKS: u8 = 4;

/// None if no drug swap was planted.
pub fn figure(scores: &CheckScores) -> Option<Markup> {
    let default = scores.curve.iter().find(|point| point.least_margin == 0.0)?;
    // Nobody would run with far more false alarms than the default's, so the axis ends soon after it.
    let most_alarms = 4.0 * (default.false_alarms / 2.0).ceil().max(1.0);
    let x = |point: &CurvePoint| point.false_alarms / most_alarms * WIDTH;
    let y = |point: &CurvePoint, kind: usize| (1.0 - point.found[kind].unwrap_or(0.0)) * HEIGHT;
    let points =
        |kind| scores.curve.iter().map(|it| format!("{:.1},{:.1} ", x(it), y(it, kind))).collect::<String>();
    let swaps = scores.errors.iter().enumerate().filter(|(_, it)| it.kind.is_drug_swap() && it.planted > 0);
    let (swaps, width, height) =
        (swaps.zip(0..).collect::<Vec<_>>(), WIDTH + 2.0 * EDGE, HEIGHT + 2.0 * EDGE);
    (!swaps.is_empty()).then(|| html! {
        figure {
            svg viewBox="-64 -28 776 356" role="img" aria-label="Errors found against false alarms" {
                (grid(most_alarms))
                line.default x1=(x(default)) x2=(x(default)) y1="-8" y2=(HEIGHT) {}
                text x=(x(default)) y="-14" text-anchor="middle" { "default" }
                svg x=(-EDGE) y=(-EDGE) width=(width) height=(height) viewBox={ (-EDGE) " " (-EDGE) " " (width) " " (height) } {
                    @for &((kind, _), series) in &swaps {
                        g class={ "series-" (series) } {
                            polyline points=(points(kind)) {}
                            circle cx=(x(default)) cy=(y(default, kind)) r="4.5" {}
                        }
                    }
                }
                @for &((_, errors), series) in &swaps {
                    g class={ "series-" (series) } transform={ "translate(" (WIDTH + 20.0) " " (8 + 24 * series) ")" } {
                        polyline points="0,0 28,0" {}
                        text x="36" y="4" { (errors.kind.label()) }
                    }
                }
            }
            figcaption {
                "Each line shows what a stricter or a laxer threshold on the model's evidence would find. "
                "The dots are the default. Rules find the other kinds of error."
            }
        }
    })
}

fn grid(most_alarms: f64) -> Markup {
    html! {
        @for part in (0..=TICKS).map(|step| f64::from(step) / f64::from(TICKS)) {
            @let (x, y) = (part * WIDTH, (1.0 - part) * HEIGHT);
            line x2=(WIDTH) y1=(y) y2=(y) {}
            text x="-10" y=(y) dy="4" text-anchor="end" { (part * 100.0) "%" }
            line x1=(x) x2=(x) y2=(HEIGHT) {}
            text x=(x) y=(HEIGHT) dy="20" text-anchor="middle" { (part * most_alarms) }
        }
        text x=(WIDTH / 2.0) y=(HEIGHT) dy="42" text-anchor="middle" { "False alarms per 1,000 words" }
        text transform={ "translate(-52 " (HEIGHT / 2.0) ") rotate(-90)" } text-anchor="middle" { "Errors found" }
    }
}
