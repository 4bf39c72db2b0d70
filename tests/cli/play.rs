//! A running play's inventory, as the Ansible module hands it over.
