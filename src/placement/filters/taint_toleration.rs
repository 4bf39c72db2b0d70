use super::Subject;
use crate::placement::index::NodeSet;

pub fn allowed(Subject { index, pod, .. }: &Subject) -> NodeSet {
    index.tolerated(pod, &pod.tolerations)
}
