# A volume for the broker's own etcd.
openshift_hosted_etcd_storage_kind: nfs
