package kustomize

// A kustomization that gives more than this is not replayed, since kustomize slows down faster than a build grows.
const (
	maxTracedObjects = 200
	maxTracedBytes   = 2 << 20
)

// The replays that trace a build's findings may together give replayFactor times as much as the
// build, which counts as at least minWeight. Unlike a timeout, that gives the same result on every machine.
const (
	replayFactor = 30
	minWeight    = 20
)

// size is how much a kustomization gives.
type size struct{ objects, bytes int }

func sizeOf(objects []object) size {
	total := size{objects: len(objects)}
	for _, one := range objects {
		total.bytes += len(one.text.Value())
	}

	return total
}

// estimate returns the size of a kustomization's resources as they are written.
func (b *Builder) estimate(k *kustomization) size {
	var total size

	for _, s := range b.stepsBelow(k) {
		if s.isResource() && len(s.files) > 0 {
			held := b.inventory(s.files[0])
			total.objects, total.bytes = total.objects+len(held.objects), total.bytes+held.bytes
		}
	}

	return total
}

func (s size) isLarge() bool { return s.objects > maxTracedObjects || s.bytes > maxTracedBytes }

// weight stands for the cost of a build, in objects.
func (s size) weight() int64 { return int64(s.objects + s.bytes/(maxTracedBytes/maxTracedObjects)) }

// stage is a kustomization after so many steps of its sequence.
type stage struct {
	kustomization *kustomization
	count         int
}

// stateAt replays a stage, and charges the build for it once, whether or not another build has run it before.
func (b *Build) stateAt(k *kustomization, count int) state {
	return b.stages.get(stage{kustomization: k, count: count}, func() state {
		replayed := b.replay(k, b.sequence(k)[:count])
		b.spent.Add(sizeOf(replayed.objects).weight())

		return replayed
	})
}

func (b *Build) finalState(k *kustomization) state { return b.stateAt(k, len(b.sequence(k))) }

// isSpent reports whether the build may start no further trace.
func (b *Build) isSpent() bool { return b.spent.Load() > replayFactor*max(b.size.weight(), minWeight) }
