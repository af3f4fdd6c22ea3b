//! Whether a network's terms make sense.

use hadal_graph::{AMOUNT_BITS, About, program_named};
use hadal_plan::same_name;

use super::{Network, Question};
use crate::Terms;
use crate::validate::{Verdict, is_word, names, require};

const MAX_COLLUSION: usize = 31;
const MAX_DEGREE: usize = 255;
const MAX_ITERATIONS: u32 = 64;
/// So that a vertex's total still has room for several of the largest edges.
const MAX_MESSAGE_BITS: usize = AMOUNT_BITS - 4;

impl Network {
    pub(crate) fn validate(&self, terms: &Terms) -> Verdict {
        let about = program_named(&self.program)?.about();
        self.validate_members(terms)?;
        self.validate_amounts(about)?;
        self.validate_sources(terms, about)?;
        require(self.budget.is_sound(), || {
            "the budget needs an epsilon of 0 or more, a delta from 0 to 0.1, and a calendar period".into()
        })?;
        names("question", self.questions.iter().map(|own| &own.name))?;
        self.questions.iter().try_for_each(|own| {
            self.validate_question(terms, about, own).map_err(|fault| format!("in question {}, {fault}", own.name))
        })
    }

    fn owning<'a>(&self, terms: &Terms, what: &str, members: impl Iterator<Item = &'a String> + Clone) -> Verdict {
        terms.known(what, members.clone())?;
        require(members.into_iter().all(|own| !same_name(own, &self.coordinator)), || {
            format!("the coordinator {} has no vertex, so it cannot be a {what}", self.coordinator)
        })
    }

    fn validate_members(&self, terms: &Terms) -> Verdict {
        terms.known("coordinator", [&self.coordinator])?;
        let vertices = terms.members.len() - 1;
        require(vertices >= 2, || "a network needs two members or more besides its coordinator".into())?;
        let most = MAX_COLLUSION.min(vertices - 1);
        require((1..=most).contains(&self.collusion), || {
            format!("its collusion must be from 1 to {most}, since a block has one member more than that")
        })?;
        let mut degrees = self.buckets.iter().map(|bucket| &bucket.degree).chain([&self.degree]);
        require(degrees.all(|own| (1..=MAX_DEGREE).contains(own)), || {
            format!("a degree must be from 1 to {MAX_DEGREE}")
        })?;
        self.owning(terms, "member in the buckets", self.buckets.iter().flat_map(|bucket| &bucket.members))?;
        require((1..=MAX_ITERATIONS).contains(&self.iterations), || {
            format!("its iterations must be from 1 to {MAX_ITERATIONS}")
        })
    }

    fn validate_amounts(&self, about: &About) -> Verdict {
        require((1e-6..=1e15).contains(&self.unit), || "its unit must be from 0.000001 to 1e15".into())?;
        let is_within =
            |amount: f64, least: f64, bits: usize| (least..(1u64 << bits) as f64 - 0.5).contains(&(amount / self.unit));
        require(is_within(self.largest, 1.0, MAX_MESSAGE_BITS), || {
            format!(
                "its largest edge must be from 1 to {} times its unit. Change one of them",
                (1 << MAX_MESSAGE_BITS) - 1
            )
        })?;
        require(is_within(self.protects, 1.0, AMOUNT_BITS), || {
            format!("the amount that it protects must be from 1 to {} times its unit", u32::MAX)
        })?;
        match about.leverage {
            Some(of) => require((0.01..1.0).contains(&self.leverage), || {
                format!(
                    "its leverage must be at least 0.01, and below 1. It is the least share of a member's {of} that lies outside the network"
                )
            }),
            None => {
                require(self.leverage == 0.0, || format!("the program {} has no leverage. Take it out", about.name))
            }
        }?;
        match about.bounds_penalties {
            true => require(is_within(self.penalty, 0.0, AMOUNT_BITS), || {
                format!("its penalty must be from 0 to {} times its unit", u32::MAX)
            }),
            false => require(self.penalty == 0.0, || {
                format!("the program {} needs no bound on penalties. Take it out", about.name)
            }),
        }
    }

    fn validate_sources(&self, terms: &Terms, about: &About) -> Verdict {
        self.owning(terms, "member in the sources", self.sources.iter().map(|own| &own.member))?;
        let columns = Vec::from_iter(about.figures.iter().chain(&about.edge).map(|(name, _)| *name));
        self.owners(terms).into_iter().try_for_each(|member| {
            let name = &member.name;
            let source = self.source(name).filter(|own| !own.vertex.is_empty() && !own.edges.is_empty());
            let source =
                source.ok_or_else(|| format!("{name} has no source. Name its vertex table and its edges table"))?;
            [&source.vertex, &source.edges].into_iter().try_for_each(|table| names("source", [table]))?;
            names("mapped column", source.columns.keys())?;
            let [from, to, amount] = about.edge.map(|(column, _)| source.source_of(column).to_lowercase());
            require(from != to && from != amount && to != amount, || {
                format!("the source of {name} takes one column for two of an edge's. Map each to its own")
            })?;
            source.columns.iter().try_for_each(|(column, own)| {
                require(columns.iter().any(|known| same_name(known, column)), || {
                    format!("the source of {name} maps {column}, and the program's columns are {}", columns.join(", "))
                })?;
                names("source column", [own])
            })
        })
    }

    fn validate_question(&self, terms: &Terms, about: &About, question: &Question) -> Verdict {
        require(is_word(&question.name) && !same_name(&question.name, Self::TABLE), || {
            format!("its name is also a table's. Use letters, digits and _, and not {}", Self::TABLE)
        })?;
        terms.known("recipient", &question.recipients)?;
        require(!question.recipients.is_empty(), || "nobody receives the answer. Name a recipient".into())?;
        require((1e-3..=5.0).contains(&question.epsilon), || "epsilon must be from 0.001 to 5".into())?;
        let (least, most) = question.percent;
        require(least <= most && most <= 100, || "its percent must be a range within 0 to 100".into())?;
        self.owning(terms, "shocked member", question.shocked.iter())?;
        require(about.leverage.is_some() || question.shocked.is_empty(), || {
            format!("the program {} shocks nobody. Take out `shocked`", about.name)
        })?;
        require(self.design(terms, question, most).noises().is_some(), || {
            "its noise would be too large to work with. Raise its epsilon, or have fewer iterations or smaller blocks"
                .into()
        })
    }
}
