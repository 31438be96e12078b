//! Writing paths from the project's root, so that they are short and hold in another clone.

use crate::ledger::Ledger;

pub(super) struct Paths<'a> {
    root: &'a str,
    home: &'a str,
}

impl<'a> Paths<'a> {
    /// A transcript from another place is relative to the folder that its session ran in.
    pub fn new(ledger: &'a Ledger, root: &'a str, home: &'a str) -> Self {
        let folder = ledger.work().folder.as_str();
        let root = root.trim_end_matches(['/', '\\']);
        let is_within = folder.strip_prefix(root).is_some_and(|rest| !continues_name(rest));
        let is_here = !root.is_empty() && (folder.is_empty() || is_within);
        Self { root: if is_here { root } else { folder }, home: home.trim_end_matches(['/', '\\']) }
    }

    /// The name of the project's folder.
    pub fn project(&self) -> &'a str {
        planpin_base::shell::file_name(self.root)
    }

    pub fn shorten(&self, text: &str) -> String {
        replace(&replace(text, self.root, ""), self.home, "~")
    }
}

/// `text` with `name` in place of each path's leading `folder`. An empty name makes paths relative.
fn replace(text: &str, folder: &str, name: &str) -> String {
    if folder.len() < 2 {
        return text.to_owned();
    }
    let mut short = String::with_capacity(text.len());
    let mut copied = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), folder) {
        let rest = &text[at + folder.len()..];
        let is_inside_path =
            text[..at].ends_with(|c: char| c.is_alphanumeric() || "/._~".contains(c));
        if at < copied || is_inside_path || continues_name(rest) {
            continue;
        }
        short.push_str(&text[copied..at]);
        copied = at + folder.len();
        match rest.strip_prefix(['/', '\\']) {
            _ if !name.is_empty() => short.push_str(name),
            Some(inside) if continues_name(inside) => copied += 1,
            _ => short.push('.'),
        }
    }
    short + &text[copied..]
}

fn continues_name(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_alphanumeric() || "._-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_leading_folders_are_replaced() {
        let paths = Paths { root: "/home/a/app", home: "/home/a" };
        assert_eq!(
            paths.shorten("cd /home/a/app && cp /home/a/app/.x /home/a/app2/y /mnt/home/a/app/z"),
            "cd . && cp .x ~/app2/y /mnt/home/a/app/z"
        );
    }
}
