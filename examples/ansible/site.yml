- hosts: control_plane
  become: true
  tasks:
    - name: Make the cluster
      command: kubeadm init --pod-network-cidr {{ pod_cidr }} --apiserver-advertise-address {{ ansible_host }}
