limits: {tag: ":latest"}
