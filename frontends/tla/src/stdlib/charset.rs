//! The character sets that every Java platform has.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    Utf8,
    Ascii,
    Latin1,
    /// Written big-endian after a byte order mark, and read as its mark says.
    Utf16,
    Utf16Big,
    Utf16Little,
}

impl Charset {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_uppercase().replace(['-', '_'], "").as_str() {
            "UTF8" => Self::Utf8,
            "USASCII" | "ASCII" => Self::Ascii,
            "ISO88591" | "LATIN1" => Self::Latin1,
            "UTF16" => Self::Utf16,
            "UTF16BE" => Self::Utf16Big,
            "UTF16LE" => Self::Utf16Little,
            _ => return None,
        })
    }

    /// `None` if the set lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Ascii => text.is_ascii().then(|| text.into()),
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
            Self::Utf16 if !text.is_empty() => Self::Utf16Big.encode(&format!("\u{feff}{text}")),
            Self::Utf16Little => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            _ => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        let wide = |unit: fn([u8; 2]) -> u16| {
            let (pairs, rest) = bytes.as_chunks();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            String::from_utf16(&units).ok().filter(|_| rest.is_empty())
        };
        match (self, bytes) {
            (Self::Ascii, _) if !bytes.is_ascii() => None,
            (Self::Utf8 | Self::Ascii, _) => String::from_utf8(bytes.to_vec()).ok(),
            (Self::Latin1, _) => Some(bytes.iter().copied().map(char::from).collect()),
            (Self::Utf16, [0xfe, 0xff, rest @ ..]) => Self::Utf16Big.decode(rest),
            (Self::Utf16, [0xff, 0xfe, rest @ ..]) => Self::Utf16Little.decode(rest),
            (Self::Utf16 | Self::Utf16Big, _) => wide(u16::from_be_bytes),
            (Self::Utf16Little, _) => wide(u16::from_le_bytes),
        }
    }
}
