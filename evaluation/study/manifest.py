from kolisten.evaluation.building.loading import load_study as load_study
