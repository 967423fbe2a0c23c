# The places and events are made up.
- url: https://courier.example/ferry
  robots: allowed
  title: Night ferry returns
  body: >-
    The Gullhaven Ferry Company restarted its night crossing on 3 May, after two years without one. The boat leaves
    the north quay at eleven. The company brought the service back because hospital staff on late shifts had no way
    home, and it pays for the crew by carrying the island's post on the same trip.
- url: https://courier.example/orchard
  robots: allowed
  title: Pupils plant an orchard
  body: >-
    Pupils of Thistledown School planted sixty apple trees on the old gasworks site on Saturday. They dug the holes
    with spades lent by the allotment society. The first fruit is expected in four years, and the school kitchen has
    already asked for all of it.
- url: https://courier.example/clock
  robots: allowed
  title: Market clock stopped
  body: >-
    The parish of Nether Quill has stopped the market clock for the first time since it was built. A notice on the
    tower door gives no reason and no date for its return. Stallholders, who open and close by its bell, have agreed
    to go by the baker's watch in the meantime.
- url: https://courier.example/subscribe
  robots: allowed
  body: Subscribe to read on.
- url: https://members.example/regatta
  robots: forbidden
  title: Regatta results
  body: For members only.
