//! A hook's answer, and its form as an HTTP response.

use crate::Fallback;

/// Far above any real reply, the largest of which is the text of an instant compaction.
const MAX_REPLY: usize = 4 << 20;

/// What the shim is to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// For standard output, or for standard error if `block` is set.
    pub text: String,
    /// Exit with status 2.
    pub block: bool,
    /// Arguments for a detached `planpin job`, if there is work for one.
    pub jobs: Vec<String>,
}

impl Answer {
    /// An answer that prints `text` and a line break, or nothing if `text` is empty.
    pub fn line(mut text: String) -> Self {
        if !text.is_empty() {
            text.push('\n');
        }
        Self { text, ..Self::default() }
    }

    /// Repeats the call's id, which marks a response as the daemon's reply to that call.
    pub const ID: &str = "planpin-id";
    pub const BLOCK: &str = "planpin-block";
    pub const JOBS: &str = "planpin-jobs";
    /// On a refusal: the name of a [`Fallback`].
    pub const FALLBACK: &str = "planpin-fallback";

    /// The headers that carry everything but the text.
    pub fn headers(&self, id: &str) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let id = (!id.is_empty()).then(|| (Self::ID, id.to_owned()));
        let block = self.block.then(|| (Self::BLOCK, "1".to_owned()));
        let jobs = (!self.jobs.is_empty()).then(|| (Self::JOBS, self.jobs.join(" ")));
        [id, block, jobs].into_iter().flatten()
    }

    /// The whole response, as the one-shot process prints it.
    pub fn encode(&self, id: &str) -> String {
        let headers = self.headers(id).map(|(name, value)| format!("{name}: {value}\r\n"));
        let (headers, length) = (headers.collect::<String>(), self.text.len());
        format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n{headers}\r\n{}", self.text)
    }
}

/// What the bytes received so far amount to.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Incomplete,
    Answer(Answer),
    /// A refusal, or something that is not a reply to this call.
    Fallback(Fallback),
}

impl Reply {
    pub fn parse(bytes: &[u8], id: &str) -> Self {
        Self::try_parse(bytes, id).unwrap_or(Self::Fallback(Fallback::Stuck))
    }

    fn try_parse(bytes: &[u8], id: &str) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = response.parse(bytes).ok()? else {
            return (bytes.len() < MAX_REPLY).then_some(Self::Incomplete);
        };
        let header = |name: &str| {
            let found = response.headers.iter().find(|h| h.name.eq_ignore_ascii_case(name))?;
            std::str::from_utf8(found.value).ok()
        };
        if response.code != Some(200) {
            return Some(Self::Fallback(Fallback::named(header(Answer::FALLBACK)?)?));
        }
        let length = header("content-length")?.parse().ok().filter(|&n: &usize| n < MAX_REPLY)?;
        if header(Answer::ID)? != id {
            return None;
        }
        let Some(body) = bytes.get(start..start + length) else { return Some(Self::Incomplete) };
        let jobs = header(Answer::JOBS).unwrap_or_default().split_whitespace();
        Some(Self::Answer(Answer {
            text: String::from_utf8(body.to_vec()).ok()?,
            block: header(Answer::BLOCK) == Some("1"),
            jobs: jobs.map(str::to_owned).collect(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JUNK: Reply = Reply::Fallback(Fallback::Stuck);

    fn block() -> Answer {
        Answer { text: "held: 計画".into(), block: true, jobs: vec!["s".into(), "test".into()] }
    }

    #[test]
    fn only_the_whole_reply_is_an_answer() {
        let wire = block().encode("7");
        assert_eq!(Reply::parse(wire.as_bytes(), "7"), Reply::Answer(block()));
        for cut in 0..wire.len() {
            assert_eq!(Reply::parse(&wire.as_bytes()[..cut], "7"), Reply::Incomplete);
        }
    }

    #[test]
    fn a_response_to_something_else_is_junk() {
        assert_eq!(Reply::parse(block().encode("8").as_bytes(), "7"), JUNK);
        for wire in [
            &b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi"[..],
            b"HTTP/1.1 200 OK\r\nplanpin-id: 7\r\n\r\nno length",
            b"HTTP/1.1 200 OK\r\nplanpin-id: 7\r\ncontent-length: 18446744073709551615\r\n\r\n",
            b"HTTP/1.1 200 OK\r\nplanpin-id: 7\r\ncontent-length: 1\r\n\r\n\xff",
            b"HTTP/1.1 500 Oops\r\nplanpin-id: 7\r\nplanpin-block: 1\r\ncontent-length: 0\r\n\r\n",
            b"\x00\x01garbage",
        ] {
            assert_eq!(Reply::parse(wire, "7"), JUNK, "{}", wire.escape_ascii());
        }
    }
}
