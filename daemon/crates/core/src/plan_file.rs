//! One version of a plan, parsed once and fitted once to each budget.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use planpin_base::cache::{self, Cache};
use planpin_base::redact::redact;
use planpin_plan::{Fitted, Plan};
use xxhash_rust::xxh3::xxh3_64;

/// A session asks for one or two budgets again and again, and others only after a compaction.
const CACHED_FITS: usize = 8;

pub struct PlanFile {
    /// Its secrets are redacted.
    pub plan: Plan,
    pub not_utf8: bool,
    /// A hash of the file's bytes.
    pub version: u64,
    fits: Mutex<Cache<usize, Arc<Fitted>>>,
}

impl PlanFile {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut plan = Plan::parse(bytes);
        let not_utf8 = plan.not_utf8();
        if let Cow::Owned(redacted) = redact(plan.text()) {
            plan = Plan::parse(redacted.as_bytes());
        }
        let fits = Mutex::new(cache::bounded(CACHED_FITS));
        Self { plan, not_utf8, version: Self::version_of(bytes), fits }
    }

    pub fn version_of(bytes: &[u8]) -> u64 {
        xxh3_64(bytes)
    }

    pub fn title_hash(&self) -> Option<u64> {
        self.plan.title().map(|title| xxh3_64(title.as_bytes()))
    }

    pub fn fit(&self, budget: usize) -> Arc<Fitted> {
        self.fits.lock().get_or_insert(budget, || self.plan.fit(budget).into()).clone()
    }
}
