"""The angle–distance kernel against its ablations and classical kernels, on ECG data sets."""
