//! The CBOR module (RFC 8949). Equal values have equal bytes, because the elements of a set and
//! the entries of a function are sorted by their encodings.

use std::path::PathBuf;

use minicbor::data::{Tag, Type};
use minicbor::{Decoder, Encoder, decode};

use super::files::{io_failure, write};
use super::{native, tlc};
use crate::code::Effect;
use crate::eval::{Eval, Evaluation, Failure, Native};
use crate::value::{Kind, Value};

const MODEL_VALUE: Tag = Tag::new(39);
const SET: Tag = Tag::new(258);
/// An array of pairs: a function that is neither a sequence nor a record.
const FUNCTION: Tag = Tag::new(33000);
const MAX_NESTING: usize = 512;

pub static CBOR: &[Native] = &[
    native("ToCBOR", 1, |ev, args| {
        let bytes = encode(ev, args[0], 0)?.into_iter();
        let entries: Vec<_> = bytes.map(|byte| Value::count(byte.into())).collect();
        Ok(ev.heap.tuple(&entries))
    }),
    native("FromCBOR", 1, |ev, args| {
        let entries = ev.sequence(args[0])?.iter();
        let bytes = entries.map(|entry| u8::try_from(entry.as_integer()?).ok());
        let bytes: Option<Vec<u8>> = bytes.collect();
        let bytes = bytes.ok_or_else(|| ev.expected("a sequence of bytes", args[0]))?;
        decode_whole(ev, &bytes)
    }),
    native("CBORSerialize", 2, |ev, args| {
        encode(ev, args[1], 0).and_then(|bytes| write(ev, args[0], &bytes, false))
    })
    .with_effect(Effect::Stateful),
    native("CBORDeserialize", 1, |ev, args| {
        ev.note_effect()?;
        let path = PathBuf::from(ev.text_of(args[0])?);
        let bytes = ev.runtime.host.inputs.read_bytes(&path);
        decode_whole(
            ev,
            &bytes.map_err(|error| io_failure("read", &path, error))?,
        )
    })
    .with_effect(Effect::Random),
];

fn invalid(cause: impl std::fmt::Display) -> Box<Failure> {
    let message = format!("no TLA+ value has this CBOR encoding: {cause}");
    Failure::new(
        message,
        "here",
        "floats, byte strings and null are not supported",
    )
}

impl From<decode::Error> for Box<Failure> {
    fn from(error: decode::Error) -> Self {
        invalid(error)
    }
}

fn check_nesting(depth: usize) -> Eval<()> {
    if depth < MAX_NESTING {
        return Ok(());
    }
    Err(invalid(format!("it nests over {MAX_NESTING} deep")))
}

fn encode<'a>(ev: &mut Evaluation<'a>, value: Value<'a>, depth: usize) -> Eval<Vec<u8>> {
    check_nesting(depth)?;
    let (value, symbols) = (ev.settle(value)?, &ev.runtime.symbols);
    let mut head = Encoder::new(Vec::new());
    let mut all = |items: &[Value<'a>], levels| -> Eval<Vec<Vec<u8>>> {
        items
            .iter()
            .map(|&item| encode(ev, item, depth + levels))
            .collect()
    };
    let mut parts = Vec::new();
    let written = match value.kind() {
        Kind::Integer => head.i64(value.as_integer().unwrap_or_default()),
        Kind::Boolean => head.bool(value == Value::TRUE),
        Kind::String => head.str(&symbols.text(value).unwrap_or_default()),
        Kind::Model if symbols.opaque_text(value).is_none() => {
            let name = symbols.model_name(value).unwrap_or_default();
            head.tag(MODEL_VALUE).and_then(|head| head.str(&name))
        }
        Kind::Set => {
            parts = all(value.items(), 2)?;
            parts.sort();
            head.tag(SET)
                .and_then(|head| head.array(parts.len() as u64))
        }
        Kind::Function if value.as_tuple().is_some() => {
            parts = all(value.entries(), 1)?;
            head.array(parts.len() as u64)
        }
        Kind::Function => {
            let is_record = tlc::pairs(value).all(|(key, _)| key.kind() == Kind::String);
            for (key, entry) in tlc::pairs(value) {
                let pair = all(&[key, entry], if is_record { 1 } else { 3 })?.concat();
                let array_of_two: &[u8] = if is_record { &[] } else { &[0x82] };
                parts.push([array_of_two, &pair].concat());
            }
            parts.sort();
            let count = parts.len() as u64;
            if is_record {
                head.map(count)
            } else {
                head.tag(FUNCTION).and_then(|head| head.array(count))
            }
        }
        _ => return Err(ev.expected("a value that CBOR can hold", value)),
    };
    written.expect("a vector has room");
    Ok([head.into_writer(), parts.concat()].concat())
}

fn decode_whole<'a>(ev: &mut Evaluation<'a>, bytes: &[u8]) -> Eval<Value<'a>> {
    let mut input = Decoder::new(bytes);
    let value = decode_item(ev, &mut input, 0)?;
    if input.position() < bytes.len() {
        return Err(invalid("bytes follow the first item"));
    }
    Ok(value)
}

fn definite(length: Option<u64>) -> Eval<u64> {
    length.ok_or_else(|| invalid("a length is indefinite"))
}

fn decode_items<'a>(
    ev: &mut Evaluation<'a>,
    input: &mut Decoder,
    count: u64,
    depth: usize,
) -> Eval<Vec<Value<'a>>> {
    (0..count)
        .map(|_| decode_item(ev, input, depth + 1))
        .collect()
}

fn decode_array<'a>(
    ev: &mut Evaluation<'a>,
    input: &mut Decoder,
    depth: usize,
) -> Eval<Vec<Value<'a>>> {
    let count = definite(input.array()?)?;
    decode_items(ev, input, count, depth)
}

fn decode_item<'a>(ev: &mut Evaluation<'a>, input: &mut Decoder, depth: usize) -> Eval<Value<'a>> {
    check_nesting(depth)?;
    match input.datatype()? {
        Type::Bool => Ok(Value::boolean(input.bool()?)),
        Type::String => Ok(ev.string(input.str()?)),
        Type::Array => decode_array(ev, input, depth).map(|entries| ev.heap.tuple(&entries)),
        Type::Map => {
            let count = definite(input.map()?)?.saturating_mul(2);
            let items = decode_items(ev, input, count, depth)?;
            function_of(ev, items.chunks(2).map(Some))
        }
        Type::Tag => decode_tagged(ev, input, depth + 1),
        _ => Ok(ev.heap.integer(input.i64()?)),
    }
}

fn decode_tagged<'a>(
    ev: &mut Evaluation<'a>,
    input: &mut Decoder,
    depth: usize,
) -> Eval<Value<'a>> {
    match input.tag()? {
        MODEL_VALUE => match input.str()? {
            name if ev.runtime.symbols.is_spelled(name) => Ok(ev.runtime.symbols.model(name).get()),
            name => Err(invalid(format!("the model has no value `{name}`"))),
        },
        SET => {
            let elements = decode_array(ev, input, depth)?;
            let set = ev.listed_set(elements.iter().copied())?;
            let is_distinct = set.items().len() == elements.len();
            is_distinct
                .then_some(set)
                .ok_or_else(|| invalid("a set repeats an element"))
        }
        FUNCTION => {
            let pairs = decode_array(ev, input, depth)?;
            function_of(ev, pairs.iter().map(|pair| pair.as_tuple()))
        }
        tag => Err(invalid(format!("the tag {tag} is unknown"))),
    }
}

fn function_of<'p, 'a: 'p>(
    ev: &mut Evaluation<'a>,
    pairs: impl Iterator<Item = Option<&'p [Value<'a>]>>,
) -> Eval<Value<'a>> {
    let pair = |items: Option<&[Value<'a>]>| match items {
        Some(&[key, entry]) => Ok((key, entry)),
        _ => Err(invalid("an entry of a function is not a pair")),
    };
    let pairs = pairs.map(pair).collect::<Eval<Vec<_>>>()?;
    let function = ev.function_from(&pairs)?;
    let is_distinct = function.entries().len() == pairs.len();
    is_distinct
        .then_some(function)
        .ok_or_else(|| invalid("a function repeats a key"))
}
