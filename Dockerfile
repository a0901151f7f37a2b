ARG BUILDER=docker.io/library/golang:1.26
FROM --platform=$BUILDPLATFORM $BUILDER AS build
ARG TARGETOS TARGETARCH VERSION
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags urfave_cli_no_docs -ldflags="-s -w -X main.buildVersion=$VERSION" -o /out/slipway ./cmd/slipway
# kustomize and kpt ask for this user by name.
RUN echo 'nobody:x:65534:65534:nobody:/:' > /out/passwd

FROM scratch
COPY --from=build /out/passwd /etc/passwd
COPY --from=build /out/slipway /slipway
USER 65534:65534
ENTRYPOINT ["/slipway"]
