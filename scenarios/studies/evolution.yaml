# Do 18 elites, and a growing topology, help?
# The paper argues for 18 elites in 30, and for letting the topology grow.
seeds: 100
arms:
  - name: paper
  - name: low elitism
    neat_config: low-elitism.ini
  - name: fixed topology
    neat_config: fixed-topology.ini
  - name: champion by validation # the same runs, with another rule for the champion
    set: {champion: validation}
