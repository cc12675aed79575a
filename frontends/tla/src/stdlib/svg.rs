//! The native operators of SVG.

use std::f64::consts::TAU;

use super::files::unsupported;
use super::{native, tlc};
use crate::eval::{Eval, Evaluator, Native};
use crate::value::Value;

pub static SVG: &[Native] = &[
    native("SVGElemToString", 1, |m, args| {
        markup(m, args[0]).map(|text| m.string(&text))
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
fn markup(m: &mut Evaluator, element: Value) -> Eval<String> {
    if let Some(elements) = m.settle(element)?.as_tuple() {
        return elements.iter().map(|&element| markup(m, element)).collect();
    }
    let mut field = |name| {
        let key = m.string(name);
        m.apply(element, key)
    };
    let (name, attributes) = (field("name")?, field("attrs")?);
    let (inner_text, children) = (field("innerText")?, field("children")?);
    let name = escaped(&m.text_of(name)?);
    let mut text = format!("<{name}");
    for (key, value) in tlc::pairs(m.listed_function(attributes)?) {
        let value = m.text_of(value).or_else(|_| m.printed(value))?;
        // A field's name cannot hold a hyphen.
        text += &format!(
            " {}='{}'",
            escaped(&m.text_of(key)?.replace('_', "-")),
            escaped(&value)
        );
    }
    text += &format!(">{}", escaped(&m.text_of(inner_text)?));
    for &child in m.listed_function(children)?.entries() {
        text += &markup(m, child)?;
    }
    Ok(format!("{text}</{name}>"))
}

fn point_on_ring(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let number = |index: usize| m.integer_of(args[index]).map(|number| number as f64);
    let (radius, angle) = (number(2)?, TAU / number(4)? * number(3)?);
    let point = [
        number(0)? + radius * angle.cos(),
        number(1)? + radius * angle.sin(),
    ];
    let [x, y] = point.map(|coordinate| m.arena.integer(coordinate as i64));
    m.record(&[("x", x), ("y", y)])
}
