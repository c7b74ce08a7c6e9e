//! Argo CD, Flux, kind and Cluster API.

use serde_json::Value;

use crate::support::Scratch;

const KUBEADM: (&str, &str) = (
    "kubeadm.yaml",
    "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nnetworking: {serviceSubnet: 172.20.0.0/16}\n",
);
const POOL_KEY: &str = "ipam.operator.clusterPoolIPv4PodCIDRList";
const KIND: &str = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n";
const OVERLAP: &str = "error cidr/pod-service-overlap";

fn pool(range: &str) -> String {
    format!("{{ipam: {{operator: {{clusterPoolIPv4PodCIDRList: [\"{range}\"]}}}}}}")
}

fn object(api: &str, kind: &str, name: &str, body: &str) -> String {
    format!("---\napiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name}}}\n{body}\n")
}

fn application(spec: &str) -> String {
    object("argoproj.io/v1alpha1", "Application", "cilium", &format!("spec: {spec}"))
}

fn helm_release(keys: &str) -> String {
    let spec = format!("spec:\n  chart: {{spec: {{chart: cilium, version: 1.18.2}}}}\n  {keys}");
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "cilium", &spec)
}

fn flux_kustomization(keys: &str) -> String {
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "all", &format!("spec:\n  {keys}"))
}

/// One fact of each cluster, with its values joined, or `unknown`.
fn facts(files: &[(&str, &str)], name: &str) -> Vec<String> {
    let report = Scratch::with(files).report(".");
    let shown = |cluster: &Value| {
        let values = cluster["facts"][name]["values"].as_array().unwrap();
        let values: Vec<&str> = values.iter().filter_map(Value::as_str).collect();
        if values.is_empty() { "unknown".to_owned() } else { values.join(",") }
    };
    report["clusters"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn argo_layers_files_then_inline_values_then_parameters() {
    let inline = format!("values: '{}'", pool("10.2.0.0/16"));
    let both = format!("{inline}, valuesObject: {}", pool("10.3.0.0/16"));
    let parameter = format!("{both}, parameters: [{{name: {POOL_KEY}, value: '{{10.4.0.0/16}}'}}]");
    for (number, more) in (1..).zip(["", &inline, &both, &parameter]) {
        let helm = format!("{{valueFiles: [$own/net/v*.yaml], {more}}}");
        let app = application(&format!("{{sources: [{{chart: cilium, helm: {helm}}}, {{ref: own}}]}}"));
        let files = [KUBEADM, ("apps/cilium.yaml", &app), ("net/values.yaml", &pool("10.1.0.0/16"))];
        assert_eq!(facts(&files, "pods"), [format!("10.{number}.0.0/16")]);
    }
}

#[test]
fn a_release_has_the_stock_pool_only_if_all_its_values_are_in_view() {
    let hidden = application("{source: {chart: cilium, helm: {valueFiles: [$own/absent.yaml]}}}");
    for (text, pods) in [
        (application("{source: {chart: cilium}}"), "10.0.0.0/8"),
        (helm_release(""), "10.0.0.0/8"),
        (hidden, "unknown"),
        (helm_release("valuesFrom: [{kind: Secret, name: absent}]"), "unknown"),
    ] {
        assert_eq!(facts(&[KUBEADM, ("cilium.yaml", &text)], "pods"), [pods], "{text}");
    }
}

#[test]
fn a_wrapper_chart_gives_its_dependency_its_values_and_version() {
    let spec = "spec: {template: {spec: {source: {path: charts/net}}}}";
    let files = [
        KUBEADM,
        ("apps/all.yaml", &object("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)),
        ("charts/net/Chart.yaml", "name: net\ndependencies: [{name: cilium, alias: cni, version: 1.17.3}]\n"),
        ("charts/net/values.yaml", &format!("cni: {}\n", pool("10.1.0.0/16"))),
    ];
    assert_eq!(facts(&files, "pods"), ["10.1.0.0/16"]);
    assert_eq!(facts(&files, "cni"), ["cilium 1.17"]);
}

#[test]
fn one_install_that_two_tools_declare_is_no_conflict() {
    let app = application(&format!(
        "{{source: {{chart: cilium, helm: {{valuesObject: {}}}}}}}",
        pool("10.1.0.0/16")
    ));
    let script = format!("helm install cilium cilium/cilium --set {POOL_KEY}=10.1.0.0/16\n");
    let scratch = Scratch::with(&[KUBEADM, ("app.yaml", &app), ("bootstrap.sh", &script)]);
    assert_eq!(scratch.verdicts("."), [""; 0]);
    assert_eq!(scratch.report(".")["clusters"][0]["facts"]["pods"]["state"], "known");
}

#[test]
fn flux_takes_generated_values_then_inline_ones_then_target_paths() {
    let generator = "resources: [release.yaml]\nconfigMapGenerator:\n\
        - {name: own, files: [values.yaml], literals: [pods=10.3.0.0/16]}\n";
    let targeted = format!("{{kind: ConfigMap, name: own, valuesKey: pods, targetPath: '{POOL_KEY}[0]'}},");
    let inline = pool("10.2.0.0/16");
    for (number, (first, values)) in (1..).zip([("", "{}"), ("", &inline), (&targeted, &inline)]) {
        let release = helm_release(&format!(
            "valuesFrom: [{first} {{kind: ConfigMap, name: own}}]\n  values: {values}"
        ));
        let files = [
            KUBEADM,
            ("net/kustomization.yaml", generator),
            ("net/release.yaml", &release),
            ("net/values.yaml", &pool("10.1.0.0/16")),
        ];
        assert_eq!(facts(&files, "pods"), [format!("10.{number}.0.0/16")]);
    }
}

#[test]
fn flux_takes_the_version_of_an_oci_repository() {
    let source = "spec: {url: 'oci://registry.example/charts/cilium', ref: {tag: 1.17.3}}";
    let spec = "spec: {chartRef: {kind: OCIRepository, name: net}}";
    let files = [
        KUBEADM,
        ("sources/net.yaml", &object("source.toolkit.fluxcd.io/v1", "OCIRepository", "net", source)),
        ("release.yaml", &object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "net", spec)),
    ];
    assert_eq!(facts(&files, "cni"), ["cilium 1.17"]);
}

#[test]
fn a_substituted_value_is_labelled_where_it_is_defined() {
    let all =
        flux_kustomization("path: ./net\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}");
    let scratch = Scratch::with(&[
        KUBEADM,
        ("flux/all.yaml", &all),
        ("flux/settings.yaml", &object("v1", "ConfigMap", "settings", "data: {PODS: 172.20.0.0/16}")),
        ("net/release.yaml", &helm_release(&format!("values: {}", pool("${PODS:=10.1.0.0/16}")))),
    ]);
    assert_eq!(scratch.problems(".")[0]["rule"], "cidr/pod-service-overlap");
    assert!(scratch.problems(".")[0]["labels"].to_string().contains("settings.yaml"));
}

#[test]
fn a_kustomization_that_builds_itself_ends_and_its_patches_apply() {
    let patch = format!("[{{op: add, path: /spec/values, value: {}}}]", pool("10.1.0.0/16"));
    let all = flux_kustomization(&format!(
        "path: ./flux\n  patches: [{{target: {{kind: HelmRelease}}, patch: '{patch}'}}]"
    ));
    let files = [KUBEADM, ("flux/all.yaml", &all), ("flux/net/release.yaml", &helm_release(""))];
    assert_eq!(facts(&files, "pods"), ["10.1.0.0/16"]);
}

#[test]
fn kind_is_followed_into_here_documents_and_patches() {
    let patch = "kubeadmConfigPatches:\n- |\n  kind: ClusterConfiguration\n  networking:\n    serviceSubnet: $RANGE\n";
    let script = format!("RANGE=10.244.0.0/16\nkind create cluster --config - <<EOF\n{KIND}{patch}EOF\n");
    assert_eq!(Scratch::with(&[("up.sh", &script)]).verdicts("."), [OVERLAP]);
}

#[test]
fn what_kind_supplies_draws_no_finding() {
    let config = format!(
        "{KIND}networking: {{ipFamily: dual, kubeProxyMode: none, disableDefaultCNI: true}}\n\
         nodes: [{{role: control-plane, image: 'kindest/node:v1.30.0'}}, {{role: control-plane}}]\n\
         kubeadmConfigPatches:\n- 'kind: ClusterConfiguration\n\n  apiServer: {{certSANs: [a.example], extraArgs: {{v: \"2\"}}}}'\n"
    );
    let values = "kubeProxyReplacement: true\nk8sServiceHost: kind-control-plane\nipam: {mode: kubernetes}\nipv6: {enabled: true}\n";
    assert_eq!(Scratch::with(&[("kind.yaml", &config), ("cilium.yaml", values)]).verdicts("."), [""; 0]);
}

#[test]
fn a_test_cluster_takes_no_files_from_the_real_one() {
    let release = helm_release(&format!("values: {}", pool("172.20.0.0/16")));
    let files = [("nodes/kubeadm.yaml", KUBEADM.1), ("test/kind.yaml", KIND), ("apps/cilium.yaml", &release)];
    assert_eq!(Scratch::with(&files).verdicts("."), [OVERLAP]);
}

#[test]
fn each_cluster_of_cluster_api_has_its_defaults_and_its_own_control_plane() {
    let cluster = |name: &str, plane: &str| {
        let spec = format!(
            "spec:\n  controlPlaneRef: {{kind: {plane}, name: {name}}}\n  clusterNetwork:\n    pods:\n      \
             cidrBlocks: ${{PODS:=[\"10.1.0.0/16\"]}}"
        );
        object("cluster.x-k8s.io/v1beta1", "Cluster", name, &spec)
    };
    let spec = "spec: {kubeadmConfigSpec: {clusterConfiguration: {networking: {podSubnet: 10.2.0.0/16}}}}";
    let plane = object("controlplane.cluster.x-k8s.io/v1beta1", "KubeadmControlPlane", "b", spec);
    let clusters = [("a", "KubeadmControlPlane"), ("b", "KubeadmControlPlane"), ("c", "TalosControlPlane")];
    let clusters = clusters.map(|(name, plane)| cluster(name, plane)).concat();
    let files = [("clusters.yaml", clusters.as_str()), ("plane.yaml", &plane)];
    assert_eq!(facts(&files, "pods"), ["10.1.0.0/16", "10.2.0.0/16"]);
    assert_eq!(facts(&files, "services"), ["unknown", "10.96.0.0/12"]);
}

#[test]
fn a_hosts_file_gives_only_the_lines_that_name_nodes() {
    let hosts =
        "127.0.0.1 localhost\n10.0.0.1 router\n10.0.0.9 master-vip\n10.0.0.11 master1\n10.0.0.12 worker1\n";
    assert_eq!(facts(&[KUBEADM, ("etc/hosts", hosts)], "nodes"), ["10.0.0.11,10.0.0.12"]);
}

#[test]
fn a_malformed_application_of_a_cni_is_unread() {
    assert_eq!(
        Scratch::with(&[KUBEADM, ("app.yaml", &application("{source: ["))]).verdicts("."),
        ["warning input/unread"]
    );
}
