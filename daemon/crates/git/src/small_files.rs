//! Reading the small files that git keeps.

use std::io::Read;
use std::path::Path;

use planpin_base::files::open_regular;

/// Far more than any HEAD, link or config file holds.
const MAX_FILE: u64 = 16 << 20;

pub fn read_small(path: &Path) -> Option<Vec<u8>> {
    let (file, metadata) = open_regular(path).ok()?;
    let size = metadata.len().min(MAX_FILE);
    let mut content = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut content).ok()?;
    Some(content)
}

/// One file in git's config format, without its includes.
pub fn parse_config(text: &[u8]) -> Option<gix::config::File> {
    let origin = gix::config::file::Metadata::api();
    gix::config::File::from_bytes_no_includes(text, origin, Default::default()).ok()
}
