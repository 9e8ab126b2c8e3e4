apiVersion: v2
name: lobby
version: 1.0.0
