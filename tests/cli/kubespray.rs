//! Kubespray's inventories.
