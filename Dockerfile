FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /fleetvet ./cmd/fleetvet

# The binary is static and calls nothing, so the image holds nothing else.
FROM scratch
COPY --from=build /fleetvet /fleetvet
USER 65532:65532
EXPOSE 8443
ENTRYPOINT ["/fleetvet"]
