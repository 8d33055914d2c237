version: v2
inputs:
  - directory: ../../../proto
  - proto_file: error_info.proto
plugins:
  - local: protoc-gen-es
    out: generated
    opt: [target=ts, import_extension=js]
