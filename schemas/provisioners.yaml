# Provisioners that refuse ReadWriteMany on a file system, and selectors, read from each one's code for creating a volume.
# A name also matches with a prefix that ends in a dot. With `unless`, the refusal depends on set-up that no object shows.
- {name: ebs.csi.aws.com, source: kubernetes-sigs/aws-ebs-csi-driver 429e202}
- {name: pd.csi.storage.gke.io, source: kubernetes-sigs/gcp-compute-persistent-disk-csi-driver b560165}
- {name: disk.csi.azure.com, source: kubernetes-sigs/azuredisk-csi-driver d983d61}
- {name: rbd.csi.ceph.com, source: ceph/ceph-csi 52fcb7b}
- name: rancher.io/local-path
  unless: its ConfigMap sets `sharedFileSystemPath`
  source: rancher/local-path-provisioner 9fa2a62
