//! Explanations, warnings, suggestions and saved results, through the binaries.

mod formats;
mod replay;
mod reports;
mod suggestions;
mod support;
mod vacuity;
