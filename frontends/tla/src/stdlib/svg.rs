//! The native operators of SVG.

use std::f64::consts::TAU;

use super::files::unsupported;
use super::{native, tlc};
use crate::eval::{Eval, Evaluation, Native};
use crate::value::Value;

pub static SVG: &[Native] = &[
    native("SVGElemToString", 1, |ev, args| {
        markup(ev, args[0]).map(|text| ev.string(&text))
    }),
    native("NodeOfRingNetwork", 5, point_on_ring),
    native("NodesOfDirectedMultiGraph", 3, |_, _| {
        unsupported("laying out a graph")
    }),
];

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('\'', "&apos;")
}

/// Of an element, or of a sequence of them.
fn markup<'a>(ev: &mut Evaluation<'a>, element: Value<'a>) -> Eval<String> {
    if let Some(elements) = ev.settle(element)?.as_tuple() {
        return elements
            .iter()
            .map(|&element| markup(ev, element))
            .collect();
    }
    let mut field = |name| {
        let key = ev.string(name);
        ev.apply(element, key)
    };
    let (name, attributes) = (field("name")?, field("attrs")?);
    let (inner_text, children) = (field("innerText")?, field("children")?);
    let name = escaped(&ev.text_of(name)?);
    let mut text = format!("<{name}");
    for (key, value) in tlc::pairs(ev.listed_function(attributes)?) {
        let value = ev.text_of(value).or_else(|_| ev.printed(value))?;
        // A field's name cannot hold a hyphen.
        text += &format!(
            " {}='{}'",
            escaped(&ev.text_of(key)?.replace('_', "-")),
            escaped(&value)
        );
    }
    text += &format!(">{}", escaped(&ev.text_of(inner_text)?));
    for &child in ev.listed_function(children)?.entries() {
        text += &markup(ev, child)?;
    }
    Ok(format!("{text}</{name}>"))
}

fn point_on_ring<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let number = |index: usize| ev.integer_of(args[index]).map(|number| number as f64);
    let (radius, angle) = (number(2)?, TAU / number(4)? * number(3)?);
    let point = [
        number(0)? + radius * angle.cos(),
        number(1)? + radius * angle.sin(),
    ];
    let [x, y] = point.map(|coordinate| ev.heap.integer(coordinate as i64));
    ev.record(&[("x", x), ("y", y)])
}
