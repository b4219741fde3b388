from kolisten.evaluation.building.copies import demo_study as demo_study
