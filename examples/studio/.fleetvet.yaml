version: 1

policies:
  paths: [policy]
  namespaces: [studio]

# The fixtures of the tests are faulty on purpose.
ignore: [policy/]

waivers:
- rule: studio/pinned-images
  kind: CronJob
  name: rebuild-ranks
  reason: The data team publishes only a latest tag.
