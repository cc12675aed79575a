//! Leads from a text that a translator wrote back to the text that the user wrote.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::span::Span;

#[derive(Clone, Debug)]
struct Region {
    start: u32,
    end: u32,
    origin: Span,
    /// Byte for byte.
    is_copy: bool,
}

/// Regions may nest. Of two with the same extent, the one that was added first counts.
#[derive(Debug, Default)]
pub struct SourceMap {
    regions: Vec<Region>,
    /// A long trace asks for the same few spans at every step.
    known: Mutex<HashMap<Span, Option<Span>>>,
}

impl SourceMap {
    pub fn add(&mut self, range: Range<usize>, origin: Span) {
        self.regions.push(Region {
            start: range.start as u32,
            end: range.end as u32,
            origin,
            is_copy: false,
        });
    }

    pub fn add_copy(&mut self, start: usize, origin: Span) {
        self.regions.push(Region {
            start: start as u32,
            end: start as u32 + (origin.end - origin.start),
            origin,
            is_copy: true,
        });
    }

    pub(crate) fn origin(&self, span: Span) -> Option<Span> {
        let mut known = self.known.lock().expect("no holder panics");
        *known.entry(span).or_insert_with(|| self.find_origin(span))
    }

    /// That of the smallest region around the span, narrowed to the regions at the span's two ends.
    fn find_origin(&self, span: Span) -> Option<Span> {
        let smallest = |test: &dyn Fn(&Region) -> bool| {
            let regions = self.regions.iter().filter(|region| test(region));
            regions.min_by_key(|region| region.end - region.start)
        };
        let around = smallest(&|it| it.start <= span.start && span.end <= it.end)?;
        if around.is_copy {
            let start = around.origin.start + (span.start - around.start);
            return Some(Span {
                start,
                end: start + (span.end - span.start),
                ..around.origin
            });
        }
        if (around.start, around.end) == (span.start, span.end) {
            return Some(around.origin);
        }
        let first = smallest(&|it| it.start == span.start && it.end <= span.end);
        let last = smallest(&|it| it.end == span.end && it.start >= span.start);
        let narrowed = first.zip(last).and_then(|(first, last)| {
            let whole = first.origin.to(last.origin);
            let is_in_order = whole.contains(first.origin) && whole.contains(last.origin);
            (is_in_order && around.origin.contains(whole)).then_some(whole)
        });
        Some(narrowed.unwrap_or(around.origin))
    }
}
