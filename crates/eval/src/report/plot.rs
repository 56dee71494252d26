//! Drug swaps found against false alarms, as SVG.

use crate::{CheckScores, CurvePoint};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 280.0;
/// Room around the axes for a marker that lies on one.
const EDGE: f64 = 6.0;
const TICKS: u8 = 4;

/// None if no drug swap was planted.
pub fn figure(scores: &CheckScores) -> Option<String> {
    let default = scores.curve.iter().find(|point| point.least_margin == 0.0)?;
    // Nobody would run with far more false alarms than the default's, so the axis ends soon after it.
    let most_alarms = 4.0 * (default.false_alarms / 2.0).ceil().max(1.0);
    let x = |point: &CurvePoint| point.false_alarms / most_alarms * WIDTH;
    let (mut lines, mut legend, mut legend_y) = (String::new(), String::new(), -16.0);
    let swaps = scores.errors.iter().enumerate().filter(|(_, it)| it.kind.is_drug_swap() && it.planted > 0);
    for (series, (kind, errors)) in swaps.enumerate() {
        let y = |point: &CurvePoint| (1.0 - point.found[kind].unwrap_or(0.0)) * HEIGHT;
        let points: String =
            scores.curve.iter().map(|point| format!("{:.1},{:.1} ", x(point), y(point))).collect();
        lines += &format!(
            r#"<g class="series-{series}"><polyline points="{points}"/><circle cx="{:.1}" cy="{:.1}" r="4.5"/></g>"#,
            x(default),
            y(default)
        );
        legend_y += 24.0;
        legend += &format!(
            r#"<g class="series-{series}" transform="translate({} {legend_y})"><polyline points="0,0 28,0"/><text x="36" y="4">{}</text></g>"#,
            WIDTH + 20.0,
            errors.kind.label()
        );
    }
    let (grid, default_x) = (grid(most_alarms), x(default));
    let frame = format!(
        r#"x="-{EDGE}" y="-{EDGE}" width="{0}" height="{1}" viewBox="-{EDGE} -{EDGE} {0} {1}""#,
        WIDTH + 2.0 * EDGE,
        HEIGHT + 2.0 * EDGE
    );
    (!lines.is_empty()).then(|| {
        format!(
            r#"<figure>
<svg viewBox="-64 -28 776 356" role="img" aria-label="Errors found against false alarms">
{grid}
<line class="default" x1="{default_x:.1}" x2="{default_x:.1}" y1="-8" y2="{HEIGHT}"/>
<text x="{default_x:.1}" y="-14" text-anchor="middle">default</text>
<svg {frame}>{lines}</svg>
{legend}
</svg>
<figcaption>Each line shows what a stricter or a laxer threshold on the model's evidence would find. The dots are the default. Rules find the other kinds of error.</figcaption>
</figure>
"#
        )
    })
}

fn grid(most_alarms: f64) -> String {
    let tick = |step: u8| {
        let part = f64::from(step) / f64::from(TICKS);
        let (x, y, percent, alarms) = (part * WIDTH, (1.0 - part) * HEIGHT, part * 100.0, part * most_alarms);
        format!(
            r#"<line x2="{WIDTH}" y1="{y}" y2="{y}"/><text x="-10" y="{y}" dy="4" text-anchor="end">{percent}%</text>
<line x1="{x}" x2="{x}" y2="{HEIGHT}"/><text x="{x}" y="{HEIGHT}" dy="20" text-anchor="middle">{alarms}</text>
"#
        )
    };
    format!(
        r#"{}<text x="{}" y="{HEIGHT}" dy="42" text-anchor="middle">False alarms per 1,000 words</text>
<text transform="translate(-52 {}) rotate(-90)" text-anchor="middle">Errors found</text>"#,
        (0..=TICKS).map(tick).collect::<String>(),
        WIDTH / 2.0,
        HEIGHT / 2.0
    )
}
