//! A picture laid out and written as SVG. Colours are attributes, which a page's style sheet can
//! override.

mod layout;
mod legend;
mod typeset;

use std::fmt::Write;

use minijinja::HtmlEscape;

use self::layout::{CardBox, Point, Positions, Route, Size, lay_out, text_width};
use self::typeset::{
    CardText, FONT_SIZE, FONTS, INDENT, LINE_HEIGHT, PADDING, SMALL_FONT_SIZE, TextRow,
};
use super::{Arrow, ArrowKind, CardColours, CardKind, Picture, SIGNATURE};
use crate::syntax::tree::Level;
use crate::{Error, ErrorKind, Result};

/// The most cards, lines and arrows together. A larger picture is slow to lay out and of no use to
/// read.
const MAX_PARTS: usize = 1500;
const MARGIN: f64 = 16.0;

impl Picture {
    /// The picture as an SVG document, unless it is too large to lay out.
    pub fn svg(&self) -> Result<String> {
        let lines: usize = self.cards.iter().map(|card| card.lines.len()).sum();
        if self.cards.len() + lines + self.arrows.len() > MAX_PARTS {
            return Err(self.too_large());
        }
        let texts: Vec<_> = self.cards.iter().map(CardText::of).collect();
        let card_sizes: Vec<_> = texts.iter().map(|text| text.size).collect();
        let label_sizes: Vec<_> = self.arrows.iter().map(label_size).collect();
        let mut layout =
            lay_out(self, &card_sizes, &label_sizes).ok_or_else(|| self.too_large())?;
        let legend = legend::add_beneath(self, &mut layout);

        // Later elements cover earlier ones.
        let mut svg = opening(&self.title, &layout);
        for (arrow, route) in self.arrows.iter().zip(&layout.arrows) {
            svg.extend(arrow_element(arrow.kind, route));
        }
        for ((card, text), place) in self.cards.iter().zip(&texts).zip(&layout.cards) {
            svg += &card_element(card.kind, text, place);
        }
        for (arrow, route) in self.arrows.iter().zip(&layout.arrows) {
            svg.extend(label_element(arrow, route));
        }
        Ok(svg + &legend + "</svg>\n")
    }

    fn too_large(&self) -> Error {
        Error::of(
            ErrorKind::Limit,
            format!("`{}` is too large for one picture", self.title),
            "Draw one case with --case, or give --format dot to a program made for large graphs.",
        )
    }
}

/// The `<svg>` tag, the title and the background.
fn opening(title: &str, layout: &Positions) -> String {
    let left = layout.top_left.x - MARGIN;
    let top = layout.top_left.y - MARGIN;
    let width = layout.bottom_right.x + MARGIN - left;
    let height = layout.bottom_right.y + MARGIN - top;
    let size = format!("width=\"{width:.0}\" height=\"{height:.0}\"");
    let title = HtmlEscape(title);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} \
         viewBox=\"{left:.0} {top:.0} {width:.0} {height:.0}\" \
         font-family=\"{FONTS}\" font-size=\"{FONT_SIZE}\" fill=\"#1d2530\"><!-- {SIGNATURE} -->\n\
         <title>{title}</title>\n\
         <rect class=\"paper\" x=\"{left:.0}\" y=\"{top:.0}\" {size} fill=\"#fff\"/>\n"
    )
}

fn card_element(kind: CardKind, text: &CardText, place: &CardBox) -> String {
    let class = card_class(kind);
    let CardColours { fill, outline } = kind.colours();
    let Size { width, height } = place.size;
    let left = place.centre.x - width / 2.0;
    let top = place.centre.y - height / 2.0;
    let mut group = format!(
        "<g class=\"card {class}\" transform=\"translate({left:.1} {top:.1})\">\
         <rect width=\"{width:.0}\" height=\"{height:.0}\" rx=\"7\" \
         fill=\"{fill}\" stroke=\"{outline}\"/>\n"
    );
    if let Some(y) = text.divider {
        let _ = writeln!(
            group,
            "<path d=\"M0 {y}h{width:.0}\" stroke=\"{outline}\" opacity=\".35\"/>"
        );
    }
    for row in &text.rows {
        write_row(&mut group, row);
    }
    group + "</g>\n"
}

fn write_row(svg: &mut String, row: &TextRow) {
    let y = row.baseline;
    if let Some(number) = row.line.number {
        let x = PADDING + INDENT - 6.0;
        let _ = write!(
            svg,
            "<text x=\"{x}\" y=\"{y}\" text-anchor=\"end\">{number}.</text>"
        );
    }
    let _ = write!(svg, "<text x=\"{}\" y=\"{y}\"", PADDING + row.indent);
    if row.line.is_aside {
        let _ = write!(
            svg,
            " class=\"aside\" font-size=\"{SMALL_FONT_SIZE}\" fill=\"#566170\""
        );
    }
    svg.push('>');
    for run in &row.line.runs {
        let text = HtmlEscape(&run.text);
        let _ = if run.is_name {
            write!(svg, "<tspan font-weight=\"600\">{text}</tspan>")
        } else {
            write!(svg, "{text}")
        };
    }
    svg.push_str("</text>\n");
}

/// The line and its head. A marker would need an id, which two pictures in one page would share.
fn arrow_element(kind: ArrowKind, route: &Route) -> Option<String> {
    let [before, tip] = route.points.last_chunk()?;
    let points: Vec<_> = route
        .points
        .iter()
        .map(|Point { x, y }| format!("{x:.1},{y:.1}"))
        .collect();
    let points = points.join(" ");
    let class = arrow_class(kind);
    let colour = kind.colour();
    let dashes = match kind {
        ArrowKind::Supersedes => " stroke-dasharray=\"5 4\"",
        ArrowKind::Leads | ArrowKind::Attacks => "",
    };
    let angle = (tip.y - before.y).atan2(tip.x - before.x).to_degrees();
    let Point { x, y } = tip;
    Some(format!(
        "<g class=\"arrow {class}\" stroke=\"{colour}\" fill=\"{colour}\" \
         stroke-linejoin=\"round\">\
         <polyline points=\"{points}\" fill=\"none\" stroke-width=\"1.3\"{dashes}/>\
         <path d=\"M-1 0l-7-3.5v7z\" \
         transform=\"translate({x:.1} {y:.1}) rotate({angle:.0})\"/></g>\n"
    ))
}

fn label_size(arrow: &Arrow) -> Option<Size> {
    (!arrow.label.is_empty()).then(|| Size {
        width: text_width(&arrow.label, SMALL_FONT_SIZE, false).ceil() + 4.0,
        height: LINE_HEIGHT,
    })
}

fn label_element(arrow: &Arrow, route: &Route) -> Option<String> {
    let Point { x, y } = route.label_centre?;
    let Size { width, height } = label_size(arrow)?;
    let left = -width / 2.0;
    let top = -height / 2.0;
    let class = arrow_class(arrow.kind);
    let colour = arrow.kind.colour();
    let label = HtmlEscape(&arrow.label);
    Some(format!(
        "<g class=\"label {class}\" transform=\"translate({x:.1} {y:.1})\">\
         <rect class=\"paper\" x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
         fill=\"#fff\"/>\
         <text y=\"4\" text-anchor=\"middle\" font-size=\"{SMALL_FONT_SIZE}\" \
         fill=\"{colour}\">{label}</text></g>\n"
    ))
}

fn card_class(kind: CardKind) -> &'static str {
    match kind {
        CardKind::Entry => "entry",
        CardKind::Case => "case",
        CardKind::Rule => "rule",
        CardKind::Terms => "terms",
        CardKind::Pass => "pass",
        CardKind::Level(Level::Review) => "review",
        CardKind::Level(Level::Fail) => "fail",
        CardKind::Level(Level::Skip) => "skipped",
        CardKind::Level(Level::Block) => "blocked",
    }
}

fn arrow_class(kind: ArrowKind) -> &'static str {
    match kind {
        ArrowKind::Leads => "leads",
        ArrowKind::Attacks => "attacks",
        ArrowKind::Supersedes => "supersedes",
    }
}
