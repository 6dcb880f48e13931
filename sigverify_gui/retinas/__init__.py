"""The matcher of Panton (2011): zoning, Radon transforms of retinas, ring HMMs and rotation."""
