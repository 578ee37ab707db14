//! The samples of one trial that are beyond the floor.

use super::{
    Round, Spot,
    scope::Scope,
    suspect::{self, Suspect},
};
use crate::judge::{Ruling, Trial};
use diff::Value;

/// A trial with suspects.
pub struct Inquiry<'a> {
    pub trial: Trial<'a>,
    pub ruling: &'a mut Ruling,
    pub suspects: Vec<Suspect>,
    /// The one suspect that nudged runs are about, if not all.
    witness: Option<usize>,
    /// Whether only the worst suspect has been listed yet.
    is_partial: bool,
}

impl<'a> Inquiry<'a> {
    /// `None` if the trial has no suspects. Unless it `lists_all` at once, it starts with the worst: a
    /// wrong picture has millions, and one of them is mostly enough.
    pub fn new(trial: Trial<'a>, ruling: &'a mut Ruling, lists_all: bool) -> Option<Self> {
        let worst = (!lists_all).then(|| suspect::worst(ruling)).flatten();
        let is_partial = worst.is_some();
        let suspects = worst.map_or_else(|| suspect::suspects(ruling), |it| vec![it]);
        (!suspects.is_empty()).then_some(Self {
            trial,
            ruling,
            suspects,
            witness: None,
            is_partial,
        })
    }

    /// What the original and the port left in a sample.
    pub fn values(&self, Spot { output, pixel, channel }: Spot) -> [Value; 2] {
        let compared = &self.ruling.outputs[output];
        let scalar = compared.original.scalar;
        [&compared.original, &compared.port]
            .map(|it| Value { scalar, bits: it.texels()[pixel][channel] })
    }

    pub fn is_open(&self) -> bool {
        self.suspects.iter().any(Suspect::is_open)
    }

    /// The part of its suspects that is still unexplained.
    pub fn excess(&self) -> f64 {
        self.suspects.iter().filter(|it| it.is_open()).count() as f64 / self.suspects.len() as f64
    }

    /// Attends only to the sample that a report would name: the worst of the first output.
    pub fn call_witness(&mut self) {
        let open = self.suspects.iter().enumerate().filter(|(_, it)| it.is_open());
        self.witness = open.min_by(|a, b| a.1.rank(b.1)).map(|(index, _)| index);
    }

    /// Attends to all suspects again, unless the witness has shown that the sides differ.
    pub fn hear_the_rest(&mut self) {
        let cleared = self.witness.take_if(|&mut index| !self.suspects[index].is_open());
        if let Some(index) = cleared.filter(|_| self.is_partial) {
            let witness = self.suspects.swap_remove(index);
            (self.suspects, self.is_partial) = (suspect::suspects(self.ruling), false);
            let own = self.suspects.iter_mut().filter(|it| it.spot() == witness.spot());
            own.for_each(|it| it.clone_from(&witness));
        }
    }

    fn heard(&self, round: &Round) -> std::ops::Range<usize> {
        match (self.witness, round) {
            (Some(index), Round::Nudges(_)) => index..index + 1,
            _ => 0..self.suspects.len(),
        }
    }

    /// What a round must run, if anything.
    pub fn scope(&self, round: &Round) -> Option<Scope> {
        let awaiting = self.suspects[self.heard(round)].iter().filter(|it| it.awaits(round));
        let scope = |Spot { output, pixel, .. }| {
            Scope::of(&self.ruling.outputs[output].original, pixel as u32)
        };
        awaiting.map(|it| scope(it.spot())).reduce(Scope::join)
    }

    /// Takes in one run of a round.
    pub fn weigh(&mut self, again: Trial, round: &Round) {
        let has_ended = again.original.cut_off.or(again.port.cut_off).is_none();
        let texels = Vec::from_iter(self.ruling.outputs.iter().map(|compared| {
            // A side that cannot run again, such as a reference image, stays as it is.
            let sides = [(again.original, &compared.original), (again.port, &compared.port)];
            sides.map(|(side, first)| side.plane(&first.name).unwrap_or(first).texels())
        }));
        for index in self.heard(round) {
            if self.suspects[index].awaits(round) {
                let spot = self.suspects[index].spot();
                let words =
                    texels[spot.output].map(|side| Some(side.get(spot.pixel)?[spot.channel]));
                let plain = self.values(spot);
                self.suspects[index].weigh(plain, has_ended.then_some(words), round);
            }
        }
    }

    /// Gives each suspect its bound, and counts again.
    pub fn close(&mut self, is_final: bool) {
        self.ruling.is_final = is_final;
        for of_output in self.suspects.chunk_by(|a, b| a.spot().output == b.spot().output) {
            let compared = &mut self.ruling.outputs[of_output[0].spot().output];
            of_output.iter().for_each(|it| suspect::bound(it, compared));
            compared.count();
        }
    }
}
