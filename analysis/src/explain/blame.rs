//! Tries the leads, to find the one that a change mends the port at.

use super::{
    Edit, Hints, doubles_a_lane,
    edits::{counters, off_by_one},
    leads::Lead,
    patch::{Patched, siblings},
    roots::differing_turns,
    runs::{Mends, Runs},
    strays::{Standing, Strays},
};
use crate::search::{Kind, Side};
use ir::{Op, Program, Span, Value};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem::discriminant,
};

/// The leads that are tried for their model, for guesses, as another place of the same fault, and as
/// one of several faults.
const MODELLED: usize = 200;
const GUESSED: usize = 16;
const RIVALS: usize = 6;
const PARTIAL: usize = 6;
/// The most faults that are mended together.
const MAX_FAULTS: usize = 3;

/// A node of the port that is blamed.
#[derive(Clone, Copy, Debug)]
pub struct Blamed {
    /// The original's node in its place, and the port's.
    pub nodes: [Option<Value>; 2],
    /// A change that mends every trial, with those of the other faults.
    pub remedy: Option<Edit>,
    /// What the best change there mends.
    pub mends: Mends,
}

type Edits = BTreeMap<Value, Edit>;

pub struct Inquiry<'r, 'a, 'p> {
    pub runs: &'r mut Runs<'a>,
    pub hints: &'r Hints,
    pub port: &'p Program,
    /// The trial that is traced, and the part of its difference that is taken for rounding.
    pub view: (usize, f64),
    /// The steps of the evaluator at which it gives up.
    pub budget: u64,
}

impl<'a: 'p, 'p> Inquiry<'_, 'a, 'p> {
    /// The likeliest first.
    pub fn blame(&mut self, strays: &Strays) -> Vec<Blamed> {
        let leads = strays.leads(self.hints);
        if let Some(count) = differing_turns(&strays.traces).and_then(|_| self.recount()) {
            return vec![count];
        }
        let nodes = |root: &[Option<u32>; 2]| {
            [0, 1].map(|side| Some(strays.traces[side][root[side]?].node))
        };
        // A result that the port does not compute at all has nothing behind it to blame.
        let is_bare = |root: &&[Option<u32>; 2]| {
            leads.is_empty() || root[1].is_some_and(|it| strays.traces[1].is_leaf(it))
        };
        if let Some(root) = strays.roots.iter().find(is_bare) {
            let mends = if leads.is_empty() { Mends::None } else { Mends::First };
            return vec![Blamed { nodes: nodes(root), remedy: None, mends }];
        }
        let mut side = self.runs.side(self.port);
        let whole = self.budget;
        self.budget = self.runs.steps.midpoint(whole);
        let cut = self.earliest_cut(strays, &leads, &mut side);
        self.budget = whole;

        // The fault lies at the cut, or in a stray before it.
        let port = &strays.traces[1];
        let behind = cut.map(|it| port.slice(it.0.event));
        let is_likely = |it: &Lead| {
            behind.as_ref().is_none_or(|all| all.get(it.event as usize) == Some(&true))
                && strays.is_astray(1, it.event)
                && !port[it.event].is_copy()
        };
        let likely = Vec::from_iter(leads.iter().copied().filter(is_likely));
        let is_sharp = cut.is_some_and(|(lead, _)| {
            !lead.rank.is_unchanged
                || port[lead.event].is_copy()
                || strays.depths[1][lead.event as usize] <= 1
        });
        let has_remedy = cut.is_some_and(|it| it.1.remedy.is_some());
        if !has_remedy
            && !is_sharp
            && let Some(count) = self.recount()
        {
            return vec![count];
        }
        if !(is_sharp && has_remedy) {
            // A guess at what a proof has matched could only fit by chance.
            let is_other = |it: &&Lead| {
                (!has_remedy || cut.is_some_and(|cut| it.event < cut.0.event))
                    && (!it.rank.is_proved[0] || self.hints.open[1].is_empty())
            };
            let others = Vec::from_iter(likely.iter().filter(is_other).copied());
            if let Some(found) = self.guess(strays, &others) {
                return vec![found];
            }
        }
        if !has_remedy && let Some(all) = self.several(strays, &leads, MAX_FAULTS) {
            return all;
        }
        // Without a proof's word for it, an early stray may only be where the sides group their work differently.
        let is_open =
            likely.first().is_some_and(|it| !(it.rank.is_proved[1] && it.rank.is_unchanged));
        let likely = likely.iter().map(|&it| blamed(strays, it, None, Mends::None));
        match cut {
            Some((lead, found)) if has_remedy || is_sharp || !lead.rank.is_deep => {
                let likely = likely.filter(|_| !is_sharp && !has_remedy);
                let mut all = self.rivals(strays, &leads, lead, &mut side);
                // A read that a proof has matched is right, and what picks among such values is not.
                let is_read = matches!(
                    port[port.source(lead.event)].op,
                    Op::Load(_) | Op::Constant(_) | Op::Input(_)
                ) && !doubles_a_lane(self.port, port[lead.event].node);
                let is_picked = all.first().is_some_and(|it| {
                    is_read && it.mends >= found.mends && self.is_open(it) && !self.is_open(&found)
                });
                all.insert(usize::from(is_picked), found);
                all.into_iter().chain(likely).collect()
            }
            Some((lead, found)) if !is_open => {
                let source = Lead { event: port.maker(lead.event), ..lead };
                [blamed(strays, source, None, found.mends)].into_iter().chain(likely).collect()
            }
            _ => likely.chain(cut.map(|it| it.1)).collect(),
        }
    }

    /// A lead that its model's value mends, and before which there is no other. All that follows a fault
    /// can make up for it.
    fn earliest_cut(
        &mut self,
        strays: &Strays,
        leads: &[Lead],
        side: &mut Side,
    ) -> Option<(Lead, Blamed)> {
        let (mut cut, mut behind) = (None::<(Lead, Blamed)>, Vec::new());
        for &lead in leads.iter().take(MODELLED) {
            let is_earlier = |(cut, _): (Lead, _)| {
                lead.event < cut.event
                    && behind[lead.event as usize]
                    && lead.rank.is_unchanged <= cut.rank.is_unchanged
            };
            if cut.is_none_or(is_earlier)
                && let Some(found) = self.try_model(strays, leads, lead, side)
                && cut.is_none_or(|(cut, best)| {
                    let is_deep = cut.rank.depth > 1 || strays.depths[1][cut.event as usize] > 1;
                    // What a proof has matched can only make up for a fault.
                    let is_outdone = lead.rank.is_proved > cut.rank.is_proved
                        && (best.remedy.is_some() || lead.rank.is_proved[0]);
                    (found.mends >= best.mends || is_deep) && !is_outdone
                })
            {
                (cut, behind) = (Some((lead, found)), strays.traces[1].slice(lead.event));
            }
        }
        cut
    }

    /// The next places that read a cut's value, where they can be mended as well. One may hold the slip
    /// in how it reads it.
    fn rivals(
        &mut self,
        strays: &Strays,
        leads: &[Lead],
        cut: Lead,
        side: &mut Side,
    ) -> Vec<Blamed> {
        let port = &strays.traces[1];
        let span = |it: &Lead| self.port[port[it.event].node].span;
        let reads = |it: &&Lead| {
            let is_cut = |own: u32| port.source(own) == port.source(cut.event);
            cut.rank.is_unchanged
                && span(it) != span(&cut)
                && it.event > cut.event
                && port.used(it.event).any(is_cut)
        };
        let is_open = !strays.is_astray(1, port.source(cut.event))
            || port[cut.event].is_copy()
            || port.is_idle(cut.event);
        let rivals = Vec::from_iter(leads.iter().filter(|_| is_open).filter(reads).take(RIVALS));
        rivals.into_iter().filter_map(|&it| self.try_model(strays, leads, it, side)).collect()
    }

    fn is_open(&self, blamed: &Blamed) -> bool {
        blamed.nodes[1].is_some_and(|it| self.hints.open[1].contains(&self.port[it].span))
    }

    fn is_spent(&self) -> bool {
        self.runs.steps >= self.budget
    }

    fn patched(&self, edits: &Edits) -> Patched {
        Patched::new([self.runs.original().program, self.port], edits)
    }

    fn mends(&mut self, edits: &Edits) -> Mends {
        if self.is_spent() { Mends::None } else { self.runs.mends(&self.patched(edits).program) }
    }

    /// The best that one of some ways to make an edit does.
    fn best_of(&mut self, mut ways: Vec<Edits>) -> Mends {
        ways.dedup();
        ways.iter().fold(Mends::None, |best, it| {
            if best == Mends::All { best } else { best.max(self.mends(it)) }
        })
    }

    /// The edits that give a lead its model's value, each with the nodes that it may have to change.
    fn modelled(&self, strays: &Strays, leads: &[Lead], lead: Lead) -> Vec<(Edit, Vec<Edits>)> {
        let (port, borrows) = (&strays.traces[1], self.runs.failures.has_one_world());
        let edits =
            |it: &Lead| it.model.map_or(Vec::new(), |model| strays.edits(model, it.event, borrows));
        let (node, own) = (port[lead.event].node, edits(&lead));
        let fellows = Vec::from_iter(
            fellows(strays, leads, lead)
                .filter(|_| !own.is_empty())
                .map(|it| (port[it.event].node, edits(it))),
        );
        let ways = |edit: Edit| {
            let alike = fellows.iter().rev().filter_map(|(node, edits)| {
                Some((*node, *edits.iter().find(|it| discriminant(*it) == discriminant(&edit))?))
            });
            let own = [(node, edit)];
            (edit, vec![siblings(self.port, node, edit), alike.chain(own).collect(), own.into()])
        };
        own.into_iter().map(ways).collect()
    }

    /// A lead, if giving it its model's value mends the first trials.
    fn try_model(
        &mut self,
        strays: &Strays,
        leads: &[Lead],
        lead: Lead,
        side: &mut Side,
    ) -> Option<Blamed> {
        let model = lead.model.filter(|_| !self.is_spent())?;
        let mut best = Mends::None;
        for (edit, ways) in self.modelled(strays, leads, lead) {
            best = best.max(self.best_of(ways));
            if best == Mends::All {
                return Some(blamed(strays, lead, Some(edit), Mends::All));
            }
        }
        let [original, port] = &strays.traces;
        let own = &port[lead.event];
        // If either value is on both sides, then what reads the wrong one is at fault, unless the port
        // has left out a step.
        let is_stray = |side: usize, event: u32| strays.is_astray(side, event);
        let can_graft = own.kind != Kind::State
            && !matches!(own.op, Op::Variable(..))
            && (own.op == Op::Copy
                || (is_stray(0, model) && is_stray(1, lead.event))
                || strays.comes_from(model, lead.event));
        let graft = |it: &Lead| Some((port[it.event].node, original[it.model?].node));
        let fellows = Vec::from_iter(fellows(strays, leads, lead).filter_map(graft));
        let mut ways = vec![
            BTreeMap::from_iter(fellows.into_iter().rev().chain(graft(&lead))),
            BTreeMap::from_iter(graft(&lead)),
        ];
        ways.dedup();
        for grafts in ways.iter().filter(|_| can_graft) {
            best = if best == Mends::All {
                best
            } else {
                best.max(self.runs.mends_by_grafts(side, grafts))
            };
        }
        (best > Mends::None).then(|| blamed(strays, lead, None, best))
    }

    fn guess(&mut self, strays: &Strays, leads: &[Lead]) -> Option<Blamed> {
        let (port, mut seen) = (&strays.traces[1], BTreeSet::new());
        let is_new =
            |it: &&Lead| seen.insert((self.port[port[it.event].node].span, port[it.event].op));
        for &lead in Vec::from_iter(leads.iter().filter(is_new).take(GUESSED)) {
            let node = port[lead.event].node;
            for edit in strays.guesses(lead.event) {
                let alike = fellows(strays, leads, lead).map(|it| port[it.event].node);
                let all = siblings(self.port, node, edit);
                let astray = alike
                    .chain([node])
                    .filter(|it| all.contains_key(it))
                    .map(|it| (it, edit))
                    .collect();
                if self.best_of(vec![all, astray]) == Mends::All {
                    return Some(blamed(strays, lead, Some(edit), Mends::All));
                }
            }
        }
        None
    }

    /// A loop that takes one turn too many or too few has all its values right.
    fn recount(&mut self) -> Option<Blamed> {
        let (original, port) = (self.runs.original().program, self.port);
        let model = counters(original).into_iter().find(|&it| original[it].op.is_test());
        let mut edits = counters(port)
            .into_iter()
            .flat_map(|node| off_by_one(port, node).map(move |edit| (node, edit)));
        let (node, edit) = edits.find(|&it| self.mends(&[it].into()) == Mends::All)?;
        Some(Blamed { nodes: [model, Some(node)], remedy: Some(edit), mends: Mends::All })
    }

    /// Up to `most` faults whose edits together mend the port. Each brings it nearer to the original.
    fn several(&mut self, strays: &Strays, leads: &[Lead], most: usize) -> Option<Vec<Blamed>> {
        // An edit of a value that is right can only move the fault elsewhere.
        let is_wrong = |it: &&Lead| {
            let is_lost_step = it.model.is_some_and(|model| strays.comes_from(model, it.event));
            is_lost_step || strays.standings[1][it.event as usize] != Standing::Shared
        };
        let edits = leads.iter().take(MODELLED).filter(is_wrong).flat_map(|&lead| {
            let edits = self.modelled(strays, leads, lead).into_iter();
            edits.map(move |(edit, mut ways)| (lead, edit, ways.swap_remove(1)))
        });
        let mut best = None;
        for (lead, edit, edits) in Vec::from_iter(edits.take(PARTIAL)) {
            if most < MAX_FAULTS && self.mends(&edits) == Mends::All {
                return Some(vec![blamed(strays, lead, Some(edit), Mends::All)]);
            } else if most > 1 && !self.is_spent() {
                let patched = self.patched(&edits);
                let left = self.runs.strays(&patched.program, self.view.0, self.view.1).lacking();
                if left < best.as_ref().map_or(strays.lacking(), |it: &(usize, _, _)| it.0) {
                    best = Some((left, blamed(strays, lead, Some(edit), Mends::All), patched));
                }
            }
        }
        let (_, first, Patched { program, origins }) = best?;
        let before = self.runs.hold_to(&program);
        let is_reported = self.runs.apart[0].sum < before[0].sum / 2.0;
        let others = self.runs.telling_trials().first().and_then(|&trial| {
            let (hints, view, budget) = (self.hints, (trial, self.view.1), self.budget);
            let strays = self.runs.strays(&program, view.0, view.1);
            let mut rest = Inquiry { runs: self.runs, hints, port: &program, view, budget };
            rest.several(&strays, &strays.leads(hints), most - 1)
        });
        self.runs.apart = before;
        let others = others?.into_iter().map(|it| Blamed {
            nodes: [it.nodes[0], it.nodes[1].map(|it| origins[it.index()])],
            remedy: it.remedy.map(|edit| match edit {
                Edit::Operand(at, other) => Edit::Operand(at, origins[other.index()]),
                _ => edit,
            }),
            ..it
        });
        // The fault that the reported trial shows comes first.
        let mut all = Vec::from_iter(others);
        all.insert(if is_reported { 0 } else { all.len() }, first);
        Some(all)
    }
}

/// The leads that are likely other lanes or calls of the same step of the source.
fn fellows<'l>(strays: &Strays, leads: &'l [Lead], lead: Lead) -> impl Iterator<Item = &'l Lead> {
    let [original, port] = &strays.traces;
    let key = move |it: &Lead| {
        let op = port[it.event].op;
        let model = it.model.map(|it| original[it].op).filter(|_| op != Op::Copy);
        let leaves = Vec::from_iter(port.used(it.event).map(|it| port.is_leaf(port.source(it))));
        (op, model, it.rank.depth, leaves)
    };
    // One side may have an instruction for each lane, where the other has one for all.
    let spans = move |it: &Lead| {
        let model = it.model.map(|it| original.program[original[it].node].span);
        (port.program[port[it.event].node].span, model.filter(|&it| it != Span::Unknown))
    };
    let (own, model) = spans(&lead);
    let is_near = move |(a, b)| a == own || (model.is_some() && b == model);
    leads.iter().filter(move |it| is_near(spans(it)) && key(it) == key(&lead))
}

fn blamed(strays: &Strays, lead: Lead, remedy: Option<Edit>, mends: Mends) -> Blamed {
    let [original, port] = &strays.traces;
    Blamed {
        nodes: [lead.model.map(|it| original[it].node), Some(port[lead.event].node)],
        remedy,
        mends,
    }
}
