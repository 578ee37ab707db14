//! The bulky parts of the page, collected case by case: pictures, listings and sources.

use super::{picture::Picture, shelf::Shelf};
use crate::report::outline::telling_run;
use images::Tone;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use verify::{
    Verdict,
    judge::Compared,
    report::{Listing, MarkedSource, PortReport},
};

/// Where a picture, a listing or a source belongs in the report, by indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub case: usize,
    pub port: usize,
    /// Or for a source, its proof.
    pub run: usize,
    /// Among the run's pictures or listings, or the proof's sources.
    pub output: usize,
}

/// A rank, of which the lowest is kept first, and then the order of the report.
type Priority = (u8, Place);

/// Pictures, listings and sources, as many as a page can carry.
#[derive(Default, Serialize, Deserialize)]
pub struct Gallery {
    failing: Shelf<Priority, Picture, { 32 << 20 }>,
    passing: Shelf<Priority, Picture, { 12 << 20 }>,
    listings: Shelf<Priority, Listing, { 16 << 20 }>,
    sources: Shelf<Priority, MarkedSource, { 8 << 20 }>,
}

/// What a [`Gallery`] kept.
pub struct KeptPictures {
    pub pictures: BTreeMap<Place, Picture>,
    pub listings: BTreeMap<Place, Listing>,
    pub sources: BTreeMap<Place, MarkedSource>,
}

impl Gallery {
    pub(crate) fn add(&self, place: Place, port: &PortReport, compared: &Compared, tone: Tone) {
        // Each right port's first telling run comes first, then wrong ports, then all further runs.
        let rank = match (telling_run(port) == Some(place.run), port.expected) {
            (true, Verdict::Equal) => 0,
            (true, _) => 1,
            (false, _) => 2 + u8::from(compared.finding.statistics.is_within_tolerance()),
        };
        let make = || {
            let picture = Picture::new(compared, tone);
            let bytes = picture.data.len();
            (picture, bytes)
        };
        if passes(port) {
            self.passing.offer((rank, place), make);
        } else {
            self.failing.offer((rank, place), make);
        }
    }

    pub(crate) fn add_listing(&self, place: Place, port: &PortReport, listing: &Listing) {
        self.listings.offer((passes(port).into(), place), || (listing.clone(), listing.text.len()));
    }

    pub(crate) fn add_source(&self, place: Place, port: &PortReport, source: &MarkedSource) {
        self.sources.offer((port.proved.into(), place), || (source.clone(), source.text.len()));
    }

    /// Takes in what another holds.
    pub fn absorb(&self, other: Self) {
        self.failing.absorb(other.failing);
        self.passing.absorb(other.passing);
        self.listings.absorb(other.listings);
        self.sources.absorb(other.sources);
    }

    pub(crate) fn into_exhibits(self) -> KeptPictures {
        let pictures = self.failing.into_items().chain(self.passing.into_items());
        KeptPictures {
            pictures: pictures.map(|((_, place), picture)| (place, picture)).collect(),
            listings: self.listings.into_items().map(|((_, place), it)| (place, it)).collect(),
            sources: self.sources.into_items().map(|((_, place), it)| (place, it)).collect(),
        }
    }
}

fn passes(port: &PortReport) -> bool {
    port.effect() == Some(Verdict::Equal)
}
