//! The legend, in rows beneath the picture.

use std::fmt::Write;

use super::layout::{Point, Positions, Route, text_width};
use super::typeset::{LINE_HEIGHT, SMALL_FONT_SIZE};
use super::{MARGIN, arrow_element, card_class};
use crate::picture::legend::Symbol;
use crate::picture::{CardColours, Picture, captions};

const SYMBOL_WIDTH: f64 = 26.0;
const GAP: f64 = 7.0;
/// A narrower picture is widened, so that its legend does not take many rows.
const MIN_ROW_WIDTH: f64 = 420.0;

/// The legend's elements. `layout` grows to take them in.
pub fn add_beneath(picture: &Picture, layout: &mut Positions) -> String {
    let left = layout.top_left.x;
    let right = layout.bottom_right.x.max(left + MIN_ROW_WIDTH);
    let mut at = Point {
        x: left,
        y: layout.bottom_right.y + MARGIN + LINE_HEIGHT / 2.0,
    };
    let title = captions::LEGEND.text(picture.locale);
    let mut svg = format!("<g class=\"legend\">{}", caption_element(title, at));
    at.x += text_width(title, SMALL_FONT_SIZE, false) + 2.0 * GAP;

    for (symbol, meaning) in picture.legend() {
        let width = SYMBOL_WIDTH + GAP + text_width(meaning, SMALL_FONT_SIZE, false);
        if at.x + width > right {
            at.x = left;
            at.y += LINE_HEIGHT + GAP;
        }
        let beside = Point {
            x: at.x + SYMBOL_WIDTH + GAP,
            y: at.y,
        };
        let _ = write!(
            svg,
            "{}{}",
            symbol_element(symbol, at),
            caption_element(meaning, beside)
        );
        at.x += width + 2.0 * GAP;
    }
    layout.bottom_right = Point {
        x: right,
        y: at.y + LINE_HEIGHT / 2.0,
    };
    svg + "</g>\n"
}

/// `at` is the middle of its left edge.
fn symbol_element(symbol: Symbol, at: Point) -> String {
    match symbol {
        Symbol::Card(kind) => {
            let CardColours { fill, outline } = kind.colours();
            format!(
                "<g class=\"card {}\"><rect x=\"{:.1}\" y=\"{:.1}\" width=\"{SYMBOL_WIDTH}\" \
                 height=\"14\" rx=\"4\" fill=\"{fill}\" stroke=\"{outline}\"/></g>",
                card_class(kind),
                at.x,
                at.y - 7.0
            )
        }
        Symbol::Arrow(kind) => {
            let tip = Point {
                x: at.x + SYMBOL_WIDTH,
                y: at.y,
            };
            let route = Route {
                points: vec![at, tip],
                label_centre: None,
            };
            arrow_element(kind, &route).unwrap_or_default()
        }
    }
}

fn caption_element(words: &str, at: Point) -> String {
    format!(
        "<text class=\"aside\" x=\"{:.1}\" y=\"{:.1}\" font-size=\"{SMALL_FONT_SIZE}\" \
         fill=\"#566170\">{words}</text>\n",
        at.x,
        at.y + 4.0
    )
}
