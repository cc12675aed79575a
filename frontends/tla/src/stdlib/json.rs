//! The Json module. Sets and sequences become arrays, and other functions objects.

use std::collections::BTreeMap;
use std::path::Path;

use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::files::{io_failure, read, write};
use super::{native, tlc};
use crate::code::{Code, Effect, Env, Op};
use crate::eval::{Eval, Evaluation, Host, Native, Run, Runtime};
use crate::value::{Kind, Shown, Symbols, Value};

/// Starts the names of the system properties that say which file to read in place of another.
const REDIRECTION: &str = "lasso.log:";
const MAX_NESTING: usize = 255;
/// A number is written with an exponent if it would otherwise need more zeros than this.
const MAX_PADDING: i64 = 40;

pub static JSON: &[Native] = &[
    native("ToJson", 1, to_text),
    native("ToJsonArray", 1, to_text),
    Native::new("ToJsonObject", &[0], Run::Lazy(to_object_text)),
    native("JsonSerialize", 2, |ev, args| {
        let text = text_of(ev, args[1])?;
        write(ev, args[0], text.as_bytes(), false)
    })
    .with_effect(Effect::Stateful),
    native("ndJsonSerialize", 2, |ev, args| {
        let text = lines(ev, args[1])?;
        write(ev, args[0], text.as_bytes(), false)
    })
    .with_effect(Effect::Stateful),
    native("JsonDeserialize", 1, deserialize).with_effect(Effect::Random),
    native("ndJsonDeserialize", 1, deserialize_lines).with_effect(Effect::Random),
];

struct AsJson<'s, 'a>(Shown<'s, 'a>);

impl<'a> Serialize for AsJson<'_, 'a> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Shown { value, symbols } = self.0;
        let part = |&value: &Value<'a>| AsJson(Shown { value, symbols });
        let text = |value| match symbols.text(value) {
            Some(text) => text.into_owned(),
            None => Shown { value, symbols }.to_string(),
        };
        if let Some(items) = value.as_tuple().or(value.as_set()) {
            return serializer.collect_seq(items.iter().map(part));
        }
        // What was read without a value goes back as it came.
        if let Some(raw) = symbols.opaque_text(value) {
            return RawValue::from_string(raw)
                .map_err(S::Error::custom)?
                .serialize(serializer);
        }
        match value.kind() {
            Kind::Function => {
                serializer.collect_map(tlc::pairs(value).map(|(key, it)| (text(key), part(&it))))
            }
            Kind::Boolean => value.as_boolean().serialize(serializer),
            Kind::Integer => value.as_integer().serialize(serializer),
            _ => text(value).serialize(serializer),
        }
    }
}

pub fn to_json(value: Value, symbols: &Symbols) -> Json {
    let shown = Shown { value, symbols };
    serde_json::to_value(AsJson(shown)).unwrap_or_else(|_| shown.to_string().into())
}

fn text_of<'a>(ev: &mut Evaluation<'a>, value: Value<'a>) -> Eval<String> {
    let value = ev.settle(value)?;
    let text = serde_json::to_string(&AsJson(ev.show(value)));
    text.map_err(|_| ev.expected("a value that JSON can hold", value))
}

/// Each entry of a sequence on a line of its own.
pub fn lines<'a>(ev: &mut Evaluation<'a>, sequence: Value<'a>) -> Eval<String> {
    let entries = ev.sequence(sequence)?.iter();
    entries
        .map(|&entry| Ok(text_of(ev, entry)? + "\n"))
        .collect()
}

fn to_text<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    text_of(ev, args[0]).map(|text| ev.string(&text))
}

/// As in TLC, a tuple gets keys that count from 0.
fn tuple_to_object_text<'a>(ev: &mut Evaluation<'a>, tuple: Value<'a>) -> Eval<Value<'a>> {
    let mut fields = Vec::new();
    for (index, &entry) in ev.sequence(tuple)?.iter().enumerate() {
        fields.push(format!("\"{index}\":{}", text_of(ev, entry)?));
    }
    Ok(ev.string(&format!("{{{}}}", fields.join(","))))
}

/// TLC keeps tuples apart from functions on `1..n`, and writes only the latter as arrays here.
/// They are one value to Lasso, so the way the argument is written decides.
fn to_object_text<'a>(
    ev: &mut Evaluation<'a>,
    args: &'static [Code],
    env: Env<'a>,
) -> Eval<Value<'a>> {
    let value = ev.eval_settled(&args[0], env)?;
    if value.as_tuple().is_some() && !is_built_as_function(ev.runtime, &args[0]) {
        return tuple_to_object_text(ev, value);
    }
    let function = ev.listed_function(value)?;
    to_text(ev, &[function])
}

fn is_built_as_function(runtime: &Runtime, mut code: &'static Code) -> bool {
    let program = runtime.program;
    // The bound stops at a definition that calls itself.
    for _ in 0..MAX_NESTING {
        code = match code.op {
            Op::Function | Op::OpenFunction | Op::DefinedFunction => return true,
            Op::Native(native) => {
                return [":>", "@@"].contains(&runtime.natives[native.index()].name);
            }
            Op::Folded(_) | Op::Let(_) | Op::Except => &code.args[0],
            Op::Call { callee, .. } | Op::Named(_, callee) => &program.definition(callee).body,
            _ => return false,
        };
    }
    false
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str, path: &Path) -> Eval<T> {
    serde_json::from_str(text).map_err(|error| io_failure("read", path, error))
}

/// Goes by the text, since a number that has been through a float may no longer be the file's.
fn from_json<'a>(
    ev: &mut Evaluation<'a>,
    json: &RawValue,
    path: &Path,
    depth: usize,
) -> Eval<Value<'a>> {
    if depth > MAX_NESTING {
        return Err(io_failure(
            "read",
            path,
            format!("it nests over {MAX_NESTING} deep"),
        ));
    }
    let text = json.get();
    match text.as_bytes()[0] {
        b't' | b'f' => Ok(Value::boolean(text == "true")),
        b'n' => Ok(ev.runtime.symbols.opaque(text).get()),
        b'"' => Ok(ev.string(&parse::<String>(text, path)?)),
        b'[' => {
            let items = parse::<Vec<&RawValue>>(text, path)?.into_iter();
            let entries = items.map(|item| from_json(ev, item, path, depth + 1));
            let entries = entries.collect::<Eval<Vec<_>>>()?;
            Ok(ev.heap.tuple(&entries))
        }
        b'{' => {
            let mut pairs = Vec::new();
            for (name, item) in parse::<BTreeMap<String, &RawValue>>(text, path)? {
                pairs.push((ev.string(&name), from_json(ev, item, path, depth + 1)?));
            }
            ev.function_from(&pairs)
        }
        _ => {
            let number = normal_form(text).unwrap_or_else(|| text.to_owned());
            Ok(match number.parse() {
                Ok(integer) => ev.heap.integer(integer),
                Err(_) => ev.runtime.symbols.opaque(&number).get(),
            })
        }
    }
}

/// One spelling for each number, so that `2.0` and `1e2` are integers and `0.50` is `0.5`.
fn normal_form(number: &str) -> Option<String> {
    let (sign, number) = number.split_at(usize::from(number.starts_with('-')));
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    let significant = all_digits.trim_start_matches('0');
    let digits = significant.trim_end_matches('0');
    if digits.is_empty() {
        return Some("0".to_owned());
    }
    let shift = (significant.len() - digits.len()) as i64 - fraction.len() as i64;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) + shift;
    let point = digits.len() as i64 + exponent;
    let zeros = |count: i64| "0".repeat(count as usize);
    Some(match (exponent, point) {
        (0..=MAX_PADDING, _) => format!("{sign}{digits}{}", zeros(exponent)),
        (..0, 1..) => {
            let (whole, fraction) = digits.split_at(point as usize);
            format!("{sign}{whole}.{fraction}")
        }
        (..0, _) if -point <= MAX_PADDING => format!("{sign}0.{}{digits}", zeros(-point)),
        _ => format!("{sign}{digits}e{exponent}"),
    })
}

fn deserialize<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (path, text) = read(ev, args[0])?;
    from_json(ev, parse(&text, &path)?, &path, 0)
}

/// From now on `ndJsonDeserialize` reads `to` in place of the file `from`, or of any file.
pub fn redirect_lines(host: &Host, from: Option<&str>, to: &Path) {
    let key = format!("{REDIRECTION}{}", from.unwrap_or_default());
    host.mutable()
        .properties
        .insert(key, to.display().to_string());
}

fn deserialize_lines<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let keys = [
        format!("{REDIRECTION}{}", ev.text_of(args[0])?),
        REDIRECTION.to_owned(),
    ];
    let host = &ev.runtime.host;
    let other = keys
        .iter()
        .find_map(|key| host.mutable().properties.get(key).cloned());
    let name = other.map_or(args[0], |name| ev.string(&name));
    let (path, text) = read(ev, name)?;
    let mut entries = Vec::new();
    for json in serde_json::Deserializer::from_str(&text).into_iter() {
        let json = json.map_err(|error| io_failure("read", &path, error))?;
        entries.push(from_json(ev, json, &path, 0)?);
    }
    Ok(ev.heap.tuple(&entries))
}
