//! A member's own vertex and edges, read from its tables: to draw them, to pin them, and to try a program on.

use std::sync::Arc;

use hadal_agreement::{Document, Network, Publication, SegmentPin, Source, Terms};
use hadal_builder::quoted;
use hadal_client::{Client, Collaboration, Table, table_named};
use hadal_collab::{
    Neighbour, Neighbourhood, Rows, VertexProgram, WhatIf, WhatIfAnswer, edge_columns, network_template,
    vertex_columns, vertex_of,
};
use hadal_crypto::Digest;
use hadal_import::cells_as_text;
use hadal_planner::Parameters;
use hadal_workspace::{Event, EventKind};

use super::drafting::read_cards;
use super::{refusal, sentence};
use crate::engine::Session;
use crate::failure::blocking;
use crate::{Engine, Failure};

/// Each of a source's tables, with the columns that are read of it.
fn wanted<'a>(network: &Network, source: &'a Source) -> [(&'a str, Vec<&'a str>); 2] {
    let about = network.program().about();
    [(&source.vertex, vertex_columns(about, source)), (&source.edges, edge_columns(about, source))]
}

/// What this workspace lacks of them.
pub(super) fn lacking(tables: &[Table], network: &Network, member: &str) -> Vec<String> {
    let lacks = |(name, columns): (&str, Vec<&str>)| match table_named(tables, name) {
        Ok(table) if table.owner.is_some() => {
            Some(format!("it has you supply {name}, which is only shared with you. Its owner must be the member"))
        }
        Ok(table) => columns.into_iter().find(|own| table.facts.policy.position(own).is_none()).map(|column| {
            format!(
                "it has you supply {name}.{column}, and your table has no such column. Amend your source's `columns`"
            )
        }),
        Err(_) => {
            Some(format!("it has you supply {name}, and you have no such table. Import it, or amend your source"))
        }
    };
    network.source(member).into_iter().flat_map(|source| wanted(network, source)).filter_map(lacks).collect()
}

async fn rows_of(session: &Arc<Session>, table: &str, columns: &[impl AsRef<str>]) -> Result<Rows, Failure> {
    let columns =
        Vec::from_iter(columns.iter().enumerate().map(|(at, own)| format!("{} AS c{at}", quoted(own.as_ref()))));
    let run = session.ask(format!("SELECT {} FROM {}", columns.join(", "), quoted(table)), Parameters::new()).await;
    // The place is in this text, and not in the analyst's.
    let rows = run.map_err(|failure| Failure { span: None, ..failure })?.whole_result()?;
    let batches = rows.batches().map(|batch| cells_as_text(&batch.map_err(Failure::other)?).map_err(Failure::other));
    Ok(batches.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The inner error is what is wrong with the tables.
async fn read(
    session: &Arc<Session>,
    terms: &Terms,
    network: &Network,
    source: &Source,
) -> Result<Result<Neighbourhood, String>, Failure> {
    if let Some(reason) = lacking(&session.client.tables()?, network, &source.member).pop() {
        return Ok(Err(reason.replacen("it has", "the agreement has", 1)));
    }
    let [(vertex, figures), (edges, columns)] = wanted(network, source);
    let rows = [rows_of(session, vertex, &figures).await?, rows_of(session, edges, &columns).await?];
    Ok(Neighbourhood::read(terms, network, source, &rows))
}

fn log_sealing(client: &Client, collaboration: &Collaboration, source: &Source, site: &str) -> Result<(), Failure> {
    let tables = client.tables()?;
    let read = [&source.vertex, &source.edges].map(|name| table_named(&tables, name).map(|own| own.logged.clone()));
    let text = format!(
        "Sealed its vertex and edges in {} for its own worker, which can read them.",
        collaboration.record.name
    );
    client.workspace().consent::<hadal_workspace::ForDelegation>(
        Event::new(EventKind::Export, text, read.into_iter().flatten()).at(site),
    )?;
    Ok(())
}

/// It counts for nothing until it is declared.
pub(super) async fn deposit(
    session: &Arc<Session>,
    collaboration: &Collaboration,
    (document, network): (&Document, &Network),
    (layout, version): (Digest, u64),
) -> Result<Publication, Failure> {
    let (client, terms, member) = (&session.client, document.terms(), collaboration.member_in(document));
    let (site, source) =
        (client.own_site(member)?, network.source(&member.name).ok_or_else(|| refusal("you have no vertex"))?);
    let vertex = read(session, terms, network, source).await?.and_then(|own| vertex_of(terms, network, &own));
    let vertex = vertex.map_err(|fault| refusal(format!("nothing is pinned, and nobody else is told why: {fault}")))?;
    log_sealing(client, collaboration, source, &site.name)?;
    let own = Publication { layout, version, salt: Digest(hadal_crypto::random()), key: None, segments: Vec::new() };
    let file = own.seal_vertex(&vertex, network.degree_of(&member.name), site.workers[0].fingerprint);
    let file = file.ok_or_else(|| refusal("your worker's URL has no real key in it"))?;
    let pin = Digest::of(&Publication::index(&file));
    client.deposit(&site, collaboration.record.id, pin, &file).await?;
    Ok(Publication { segments: vec![SegmentPin { parts: vec![pin], shares: Vec::new() }], ..own })
}

impl Engine {
    pub async fn vertex_programs(&self) -> Result<Vec<VertexProgram>, Failure> {
        Ok(hadal_collab::vertex_programs())
    }

    pub async fn network_from_cards(
        &self,
        name: String,
        cards: Vec<String>,
        program: String,
    ) -> Result<Terms, Failure> {
        network_template(name, read_cards(&cards)?, &program).map_err(refusal)
    }

    /// As this workspace's tables are now, under the latest agreement. No other member is asked.
    pub async fn neighbourhood(&self, collaboration: String) -> Result<Option<Neighbourhood>, Failure> {
        let session = self.session()?;
        let collaboration = session.client.collaboration(&collaboration)?;
        let document = collaboration.latest();
        let (terms, me) = (document.terms(), &collaboration.member_in(&document).name);
        let network = terms
            .network
            .as_ref()
            .ok_or_else(|| refusal(format!("{} is not over a network", collaboration.record.name)))?;
        let Some(source) = network.source(me) else { return Ok(None) };
        let (mut own, problem) = match read(&session, terms, network, source).await? {
            Ok(own) => (own.clone(), vertex_of(terms, network, &own).err()),
            Err(fault) => {
                (Neighbourhood { me: me.clone(), most: network.degree_of(me), ..Default::default() }, Some(fault))
            }
        };
        for member in collaboration.disputes() {
            match own.neighbours.iter_mut().find(|own| own.member == member) {
                Some(known) => known.is_disputed = true,
                None => own.neighbours.push(Neighbour { member, is_disputed: true, ..Neighbour::default() }),
            }
        }
        Ok(Some(Neighbourhood { problem: problem.map(sentence), ..own }))
    }

    pub async fn what_if(&self, asked: WhatIf) -> Result<WhatIfAnswer, Failure> {
        let (session, [figures, columns]) = (self.session()?, asked.columns().map_err(Failure::other)?);
        let tables = session.client.tables()?;
        for (name, columns) in [(&asked.vertices, &figures), (&asked.edges, &columns)] {
            let policy = &table_named(&tables, name)?.facts.policy;
            if let Some(column) = columns.iter().find(|own| policy.position(own).is_none()) {
                return Err(Failure::other(format!(
                    "the table {name} has no column {column}. Say which of its columns to take for that"
                )));
            }
        }
        let rows =
            [rows_of(&session, &asked.vertices, &figures).await?, rows_of(&session, &asked.edges, &columns).await?];
        blocking(move || hadal_collab::what_if(&asked, &rows).map_err(Failure::other)).await
    }
}
