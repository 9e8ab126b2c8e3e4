apiVersion: v1
kind: Service
metadata: {name: lobby}
spec:
  selector: {app: lobby}
  ports:
  - {name: adm, port: 80, targetPort: 8400}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: lobby}
spec:
  rules:
  - http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: lobby
            port: {number: 80}
