//! Finds where two sides that are not matched first part.
//!
//! All that follows a difference is unmatched too, so a `descent` follows the two terms of a failed
//! goal down for as long as they are built alike. Where that gets lost, it starts from the terms that
//! `realign` finds. The port is then taken to agree at the places that it ends in, and is read again,
//! which shows whether it also differs further on.

mod descent;
mod realign;

use super::{
    Place,
    sides::{PORT, Sides},
};
use descent::{Descent, Head, Patience};

/// With more heads than this, a descent is suspected of being lost.
const FEW: usize = 8;
/// The steps that realigning may take.
const REALIGNING_STEPS: u64 = 100_000;

/// The open places of sides whose port has been read once, and whether the heads of any look alike.
pub fn find(sides: &mut Sides, rounds: usize) -> (Vec<Place>, bool) {
    let (mut places, mut has_lookalike) = (Vec::<Place>::new(), false);
    if rounds > 0 && sides.suspect_hazards(&Descent::new(sides).behind_goals(sides, PORT, true)) {
        sides.read_port();
    }
    for round in 1..=rounds {
        if sides.failed().is_empty() {
            break;
        }
        let is_last = round == rounds || !sides.can_afford_reading();
        let mut descent = Descent::from_goals(sides);
        let is_lost = !is_last && descent.heads(Patience::None).len() > FEW;
        if let Some(unmatched) = is_lost.then(|| descent.unmatched(sides)).flatten() {
            sides.terms.grant(REALIGNING_STEPS);
            let anchors = unmatched.anchors(&mut sides.terms);
            descent = match anchors.is_empty() {
                true => Descent::from_goals(sides),
                false => Descent::from_anchors(sides, &anchors),
            };
        }
        let (mut conceded, mut waived) = (Vec::new(), Vec::new());
        // Most ports have one slip, so the first round takes only the earliest places.
        let patience = match round {
            _ if is_last => Patience::None,
            1 => Patience::All,
            _ => Patience::Loose,
        };
        for head in descent.heads(patience) {
            match head.is_goal {
                true => waived.push((head.goal.role, head.goal.of)),
                false => conceded.extend(descent.concessions(head)),
            }
            has_lookalike |= sides.terms.look_alike(head.goal.terms);
            add(&mut places, descent.place(sides, head));
        }
        sides.conceded.extend(conceded);
        sides.waived.extend(waived);
        if is_lost {
            sides.forget_port();
        }
        sides.read_port();
        if is_last {
            break;
        }
    }
    sides.passed_hazards().for_each(|it| add(&mut places, it));
    // What is left is open as a whole.
    if !sides.failed().is_empty() {
        let descent = Descent::new(sides);
        for &goal in sides.failed() {
            add(&mut places, descent.place(sides, Head::of_goal(goal)));
        }
    }
    places.sort_by_key(|it| (it.heads[PORT].is_none(), it.heads[PORT]));
    (places, has_lookalike)
}

/// The turns of an unrolled loop make one place.
fn add(places: &mut Vec<Place>, new: Place) {
    let Some(known) =
        places.iter_mut().find(|it| (it.carriers, it.role) == (new.carriers, new.role))
    else {
        return places.push(new);
    };
    for (nodes, more) in known.nodes.iter_mut().zip(new.nodes) {
        nodes.extend(more);
        nodes.sort_unstable();
        nodes.dedup();
    }
}
