//! Masks secrets in a screen's tree, and follows the fields that they were typed into.

use std::collections::HashMap;

use parking_lot::RwLock;
use phoned_wire::{Flags, Node, Rect, Tree};

use super::Masking;
use super::secret_views::mask_across;
use crate::screen::entry::{boxes_from, contents, joined, says_the_same};
use crate::store::Secrets;

const MAX_FIELDS: usize = 64;
const PART_MASK: &str = "{{part of a secret:}}";
/// With the code that Wireless debugging shows, anyone on the network could get a shell on the phone.
const PAIRING_CODE: (&str, &str) = ("com.android.settings:id/pairing_code", "{{secret:adb-pairing-code}}");

/// A field that a secret went into. The app may cut or reformat the secret, and an agent may edit it, so whatever the
/// field holds is masked whole: as `expected` if it says the same as `typed`, and otherwise as a part.
struct Field {
    package: String,
    id: String,
    hint: String,
    bounds: Rect,
    typed: String,
    /// `typed`, masked.
    expected: String,
    expects_secret: bool,
}

impl Field {
    fn is(&self, package: &str, node: &Node) -> bool {
        let is_named = !self.id.is_empty() || !self.hint.is_empty();
        (self.package.as_str(), &self.id, &self.hint) == (package, &node.id, &node.hint)
            && node.is(Flags::EDITABLE)
            && (is_named || node.is(Flags::FOCUSED) || node.bounds.width() == self.bounds.width())
    }
}

#[derive(Default)]
pub struct SecretFields {
    fields: RwLock<Vec<Field>>,
    /// The ids of the windows in which a secret went into a field that Android hides from some channels.
    hidden_in: RwLock<Vec<i32>>,
    /// What fields made of secrets, where the finder does not know that form, each with its mask. The next page may
    /// repeat it.
    forms: RwLock<Vec<(String, String)>>,
}

impl SecretFields {
    /// Says, before the typing, what a field is to hold. Nothing is noted unless a secret is or was in it.
    pub fn expect(&self, package: &str, node: &Node, typed: String, expected: String, expects_secret: bool) {
        let mut fields = self.fields.write();
        let noted = fields.iter().position(|field| field.is(package, node)).map(|index| fields.remove(index));
        if noted.is_some() || expects_secret {
            let (package, id, hint) = (package.to_owned(), node.id.clone(), node.hint.clone());
            fields.insert(0, Field { package, id, hint, bounds: node.bounds, typed, expected, expects_secret });
            fields.truncate(MAX_FIELDS);
        }
    }

    /// The field was read back as expected, so if that has no secret in it, it is an ordinary field again.
    pub fn confirm(&self, package: &str, node: &Node) {
        self.fields.write().retain(|field| !field.is(package, node) || field.expects_secret);
    }

    pub fn note_hidden(&self, window: Option<i32>) {
        let mut windows = self.hidden_in.write();
        windows.retain(|known| Some(*known) != window);
        windows.splice(..0, window);
        windows.truncate(MAX_FIELDS);
    }

    pub(super) fn any_hidden_in(&self, tree: &Tree) -> bool {
        self.hidden_in.read().iter().any(|id| tree.windows.iter().any(|window| window.id == Some(*id)))
    }

    fn has_had_secret(&self, package: &str, node: &Node) -> bool {
        node.is(Flags::EDITABLE) && self.fields.read().iter().any(|field| field.is(package, node))
    }

    pub(super) fn any_in(&self, package: &str) -> bool {
        self.fields.read().iter().any(|field| field.package == package)
    }

    /// The texts that the noted fields among `nodes` are to show, by their places. It needs the nodes unmasked.
    fn masks(&self, secrets: &Secrets, package: &str, nodes: &[Node]) -> HashMap<usize, String> {
        let (fields, mut masks) = (self.fields.read(), HashMap::new());
        let is_shown = |node: &Node| !contents(node).is_empty() && !node.is(Flags::PASSWORD);
        // Boxes may have no names, and then each of a row passes for the field.
        let mut row = Vec::new();
        for (first, node) in nodes.iter().enumerate() {
            let Some(field) = fields.iter().find(|field| field.is(package, node)) else { continue };
            if row.contains(&first) {
                continue;
            }
            let (mut boxes, own) = (boxes_from(nodes, first), contents(node));
            let mask = if says_the_same(&field.typed, own) {
                boxes.truncate(1);
                self.learn_form(secrets, field, own);
                Some(field.expected.as_str())
            } else {
                says_the_same(&field.typed, &joined(nodes, &boxes)).then_some(field.expected.as_str())
            };
            row.clone_from(&boxes);
            if mask.is_some() && !field.expects_secret {
                continue;
            }
            let texts = std::iter::once(mask.unwrap_or(PART_MASK)).chain(std::iter::repeat("…"));
            masks.extend(boxes.into_iter().filter(|place| is_shown(&nodes[*place])).zip(texts.map(str::to_owned)));
        }
        masks
    }

    fn learn_form(&self, secrets: &Secrets, field: &Field, held: &str) {
        let mut forms = self.forms.write();
        let is_new = field.expects_secret && forms.iter().all(|(form, _)| form != held);
        if is_new && secrets.masked(held.to_owned()) != field.expected {
            forms.insert(0, (held.to_owned(), field.expected.clone()));
            forms.truncate(MAX_FIELDS);
        }
    }

    fn mask_forms(&self, text: &mut String) -> bool {
        let forms = self.forms.read();
        let mut is_masked = false;
        for (form, mask) in forms.iter() {
            if text.contains(form) {
                (*text, is_masked) = (text.replace(form, mask), true);
            }
        }
        is_masked
    }
}

impl Masking {
    /// Each view that is changed gets [`Flags::MASKED`].
    pub(super) fn mask_tree(&self, tree: &mut Tree) {
        let has_secrets = !self.secrets.is_empty();
        let mask = |text: &mut String| has_secrets && (self.fields.mask_forms(text) | self.secrets.mask(text));
        tree.toasts.iter_mut().for_each(|toast| _ = mask(&mut toast.text));
        for window in &mut tree.windows {
            // Whatever the phone sent, only the daemon sets these.
            window.nodes.iter_mut().for_each(|node| node.flags.remove(Flags::MASKED | Flags::WITHHELD));
            let mut field_masks = HashMap::new();
            if has_secrets {
                field_masks = self.fields.masks(&self.secrets, &window.package, &window.nodes);
                for place in field_masks.keys() {
                    let Node { text, description, .. } = &mut window.nodes[*place];
                    if description.contains(text.as_str()) {
                        description.clear();
                    }
                }
                mask_across(&self.secrets, &mut window.nodes);
            }
            for (place, node) in window.nodes.iter_mut().enumerate() {
                let is_masked =
                    node.is(Flags::MASKED) | mask(&mut node.text) | mask(&mut node.description) | mask(&mut node.hint);
                let names = node.actions.iter_mut().map(|action| &mut action.name);
                let is_masked = [&mut node.state, &mut node.error]
                    .into_iter()
                    .chain(names)
                    .fold(is_masked, |is_masked, text| mask(text) | is_masked);
                let whole_mask = match node.id == PAIRING_CODE.0 {
                    true => Some(PAIRING_CODE.1),
                    false => field_masks.get(&place).map(String::as_str),
                };
                whole_mask.inspect(|mask| (*mask).clone_into(&mut node.text));
                if whole_mask.is_some() || has_secrets && self.fields.has_had_secret(&window.package, node) {
                    forget_echoes(node);
                }
                node.flags.set(Flags::MASKED, is_masked || whole_mask.is_some());
            }
            mask_links(&mut window.nodes);
        }
    }
}

/// An error, a state or an action may quote what was entered, also once the field is empty. That something is wrong still shows.
pub fn forget_echoes(field: &mut Node) {
    field.state.clear();
    field.actions.clear();
    if !std::mem::take(&mut field.error).is_empty() {
        field.flags |= Flags::INVALID;
    }
}

/// A link repeats a piece of the text before it, and that piece may have been part of a secret.
fn mask_links(nodes: &mut [Node]) {
    for run in nodes.chunk_by_mut(|_, next| next.is(Flags::LINK)) {
        let Some((text, links)) = run.split_first_mut().filter(|(text, _)| text.is(Flags::MASKED)) else { continue };
        for link in links.iter_mut().filter(|link| !text.text.contains(&link.text)) {
            PART_MASK.clone_into(&mut link.text);
            link.flags |= Flags::MASKED;
        }
    }
}
