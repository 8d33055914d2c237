//! The family relations of a raw tree, whose nodes come as a flat list.

use std::sync::OnceLock;

use phoned_wire::{Node, Tree, Window};

use crate::stack::Stack;

/// A node's window, and its place in that window's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    pub window: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug)]
struct Relations {
    parent: Option<usize>,
    /// One past the last node of the subtree.
    end: usize,
}

/// A tree with its relations worked out, in one pass.
#[derive(Debug, Default)]
pub struct Outline {
    tree: Tree,
    relations: Vec<Vec<Relations>>,
    stacks: Vec<OnceLock<Stack>>,
}

impl Outline {
    pub fn new(tree: Tree) -> Self {
        let relations = tree.windows.iter().map(|window| relate(&window.nodes)).collect();
        let stacks = tree.windows.iter().map(|_| OnceLock::new()).collect();
        Self { tree, relations, stacks }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Changes what nodes say or are. `edit` must leave each one's depth and bounds, from which the relations came.
    pub fn edit_nodes(&mut self, ids: impl IntoIterator<Item = NodeId>, edit: impl Fn(&mut Node)) {
        ids.into_iter().for_each(|id| edit(&mut self.tree.windows[id.window].nodes[id.index]));
        self.stacks.fill_with(OnceLock::new);
    }

    pub fn window(&self, id: NodeId) -> &Window {
        &self.tree.windows[id.window]
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.window(id).nodes[id.index]
    }

    /// Every node of a window, in document order.
    pub fn nodes(&self, window: usize) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.relations[window].len()).map(move |index| NodeId { window, index })
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.relations(id).parent.map(|index| NodeId { index, ..id })
    }

    /// Nearest first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parent(id), |id| self.parent(*id))
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.siblings(id.window, id.index + 1, self.relations(id).end)
    }

    pub fn later_siblings(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let end = self.parent(id).map_or(self.relations[id.window].len(), |parent| self.relations(parent).end);
        self.siblings(id.window, self.relations(id).end, end)
    }

    pub fn roots(&self, window: usize) -> impl Iterator<Item = NodeId> {
        self.siblings(window, 0, self.relations[window].len())
    }

    /// The node and all below it, in document order.
    pub fn subtree(&self, id: NodeId) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (id.index..self.relations(id).end).map(move |index| NodeId { index, ..id })
    }

    /// Whether `inner` is `outer` or lies below it.
    pub fn is_within(&self, inner: NodeId, outer: NodeId) -> bool {
        inner.window == outer.window && (outer.index..self.relations(outer).end).contains(&inner.index)
    }

    pub(crate) fn stack(&self, window: usize) -> &Stack {
        self.stacks[window].get_or_init(|| Stack::new(self, window))
    }

    fn relations(&self, id: NodeId) -> Relations {
        self.relations[id.window][id.index]
    }

    fn siblings(&self, window: usize, first: usize, end: usize) -> impl Iterator<Item = NodeId> {
        let within = move |index: usize| (index < end).then_some(NodeId { window, index });
        std::iter::successors(within(first), move |id| within(self.relations(*id).end))
    }
}

fn relate(nodes: &[Node]) -> Vec<Relations> {
    let mut relations: Vec<Relations> = Vec::with_capacity(nodes.len());
    let mut open: Vec<usize> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        while let Some(closed) = open.pop_if(|last| nodes[*last].depth >= node.depth) {
            relations[closed].end = index;
        }
        relations.push(Relations { parent: open.last().copied(), end: nodes.len() });
        open.push(index);
    }
    relations
}
