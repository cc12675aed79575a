//! Where nodes are kept: close together, and for good.

use super::node::{ByAddress, Node, NodeRef};

/// How many children are allocated at a time.
const BLOCK: usize = 256;

#[derive(Default)]
pub struct Storage {
    nodes: Option<&'static boxcar::Vec<Node>>,
    /// What is left of the last block.
    spare: &'static mut [NodeRef],
}

impl Storage {
    pub fn node(&mut self, node: Node) -> NodeRef {
        let nodes = *self.nodes.get_or_insert_with(|| Box::leak(Box::default()));
        ByAddress(&nodes[nodes.push(node)])
    }

    pub fn children(&mut self, children: &[NodeRef]) -> &'static [NodeRef] {
        if self.spare.len() < children.len() {
            self.spare = vec![children[0]; BLOCK.max(children.len())].leak();
        }
        let places = self
            .spare
            .split_off_mut(..children.len())
            .expect("there is room");
        places.copy_from_slice(children);
        places
    }
}
