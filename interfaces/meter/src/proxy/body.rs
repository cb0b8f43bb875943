//! Bodies: reading and decoding them, and sending them whole or as they come.

use std::borrow::Cow;
use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Frame, SizeHint};
use hyper::header::CONTENT_ENCODING;
use tokio::sync::mpsc;

/// The most that is held of one request, answer or event, decoded.
pub(super) const LIMIT: usize = 64 << 20;

/// How a body is compressed, if it is.
pub(super) fn encoding(headers: &HeaderMap) -> Option<String> {
    let name = String::from_utf8_lossy(headers.get(CONTENT_ENCODING)?.as_bytes()).trim().to_ascii_lowercase();
    Some(name).filter(|name| !name.is_empty() && name != "identity")
}

pub(super) fn decode<'a>(body: &'a [u8], encoding: Option<&str>) -> io::Result<Cow<'a, [u8]>> {
    let decoder: Box<dyn Read> = match encoding {
        None => return Ok(body.into()),
        Some("gzip" | "x-gzip") => Box::new(flate2::read::MultiGzDecoder::new(body)),
        Some("deflate") => Box::new(flate2::read::ZlibDecoder::new(body)),
        Some("br") => Box::new(brotli_decompressor::Decompressor::new(body, 1 << 16)),
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(body).map_err(io::Error::other)?),
        Some(_) => return Err(io::Error::other("its Content-Encoding is not gzip, deflate, br or zstd")),
    };
    let mut decoded = Vec::new();
    if decoder.take(LIMIT as u64 + 1).read_to_end(&mut decoded)? > LIMIT {
        return Err(io::Error::other("it is longer than 64 MiB"));
    }
    Ok(decoded.into())
}

/// The body that a caller gets.
pub(super) enum Answer {
    Whole(Option<Bytes>),
    /// An error breaks the connection, so that the caller can tell a broken stream from a whole one.
    Stream(mpsc::Receiver<io::Result<Bytes>>),
}

impl Answer {
    pub(super) fn whole(bytes: Bytes) -> Self {
        Self::Whole(Some(bytes))
    }
}

impl Body for Answer {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let next = match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready(bytes.take().map(Ok)),
            Self::Stream(chunks) => chunks.poll_recv(cx),
        };
        next.map_ok(Frame::data)
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(bytes) => SizeHint::with_exact(bytes.as_ref().map_or(0, |bytes| bytes.len() as u64)),
            Self::Stream(_) => SizeHint::default(),
        }
    }
}
