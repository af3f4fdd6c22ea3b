use bytes::Bytes;

/// How many more bytes of pieces a peer may make the worker hold.
pub(crate) struct Room(Option<usize>);

/// An empty piece costs something too.
fn cost(piece: &[u8]) -> usize {
    piece.len() + size_of::<Bytes>()
}

impl Room {
    /// What is left of `limit` beside some pieces.
    pub(crate) fn beside<'a>(limit: usize, pieces: impl IntoIterator<Item = &'a Bytes>) -> Self {
        Self(pieces.into_iter().try_fold(limit, |left, piece| left.checked_sub(cost(piece))))
    }

    /// A copy, since a piece keeps its whole frame alive. `None` for one that does not fit, and for all after it.
    pub(crate) fn hold(&mut self, piece: &[u8]) -> Option<Bytes> {
        self.0 = self.0.and_then(|left| left.checked_sub(cost(piece)));
        self.0.map(|_| Bytes::copy_from_slice(piece))
    }

    pub(crate) fn has_run_out(&self) -> bool {
        self.0.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_pieces_and_those_already_held_use_it_up() {
        let fitting = |mut room: Room| (0..1000).map_while(|_| room.hold(&[])).count();
        assert_eq!(fitting(Room::beside(10 * cost(&[]), [])), 10);
        assert_eq!(fitting(Room::beside(10 * cost(&[]), &[Bytes::new()])), 9);
        assert!(Room::beside(100, &[Bytes::from(vec![0; 100])]).has_run_out());
    }
}
