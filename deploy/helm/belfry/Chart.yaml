apiVersion: v2
name: belfry
description: A distributed job scheduler that replaces XXL-JOB in place
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
