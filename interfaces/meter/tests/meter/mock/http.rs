//! Just enough HTTP to see every byte, and to break off anywhere.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;

/// A request or a response.
#[derive(Debug, Clone, Default)]
pub(crate) struct Message {
    pub(crate) start: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Vec<u8>,
}

impl Message {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub(crate) fn status(&self) -> u16 {
        self.start[9..12].parse().unwrap()
    }

    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

pub(crate) struct Connection(BufReader<TcpStream>);

impl Connection {
    pub(crate) fn new(stream: TcpStream) -> Self {
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    pub(crate) fn to(address: SocketAddr) -> Self {
        Self::new(TcpStream::connect(address).unwrap())
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)
    }

    /// Sends a message. Each of `headers` is a whole line.
    pub(crate) fn send(&mut self, start: &str, headers: &[&str], body: &[u8]) -> io::Result<()> {
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let head = format!("{start}\r\n{headers}content-length: {}\r\n\r\n", body.len());
        self.write(&[head.as_bytes(), body].concat())
    }

    pub(crate) fn post(&mut self, path: &str, headers: &[&str], body: &[u8]) {
        self.send(&format!("POST {path} HTTP/1.1\r\nhost: mock"), headers, body).unwrap();
    }

    pub(crate) fn head(&mut self) -> io::Result<Message> {
        let mut message = Message { start: self.line()?, ..Message::default() };
        while let Some((name, value)) = self.line()?.split_once(':') {
            message.headers.insert(name.to_lowercase(), value.trim().into());
        }
        Ok(message)
    }

    /// The next chunk of a body, which is empty at its end.
    pub(crate) fn chunk(&mut self) -> io::Result<Vec<u8>> {
        let length = usize::from_str_radix(&self.line()?, 16).unwrap();
        let chunk = self.bytes(length)?;
        self.line()?;
        Ok(chunk)
    }

    pub(crate) fn message(&mut self) -> io::Result<Message> {
        let mut message = self.head()?;
        message.body = self.bytes(message.header("content-length").parse().unwrap_or(0))?;
        while message.header("transfer-encoding") == "chunked" {
            match &self.chunk()?[..] {
                [] => break,
                chunk => message.body.extend(chunk),
            }
        }
        Ok(message)
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        if self.0.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(line.trim_end().into())
    }

    fn bytes(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
