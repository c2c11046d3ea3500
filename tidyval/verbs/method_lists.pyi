# Each class's verbs, for type checkers and editors. `make methods` writes this file.
import tidyval.assess.bootstrap as assess_bootstrap
import tidyval.assess.calibration as assess_calibration
import tidyval.assess.comparison as assess_comparison
import tidyval.assess.conformal as assess_conformal
import tidyval.assess.conformal_quantiles as assess_conformal_quantiles
import tidyval.assess.curves as assess_curves
import tidyval.assess.decomposition as assess_decomposition
import tidyval.assess.intervals as assess_intervals
import tidyval.assess.leakage as assess_leakage
import tidyval.assess.thresholds as assess_thresholds
import tidyval.caret.box_cox as caret_box_cox
import tidyval.caret.class_tables as caret_class_tables
import tidyval.caret.comparison as caret_comparison
import tidyval.caret.dummies as caret_dummies
import tidyval.caret.elimination as caret_elimination
import tidyval.caret.importance as caret_importance
import tidyval.caret.neighbors as caret_neighbors
import tidyval.caret.preprocessing as caret_preprocessing
import tidyval.caret.result as caret_result
import tidyval.caret.thresholds as caret_thresholds
import tidyval.caret.training as caret_training
import tidyval.classic.additive as classic_additive
import tidyval.classic.additive_tables as classic_additive_tables
import tidyval.classic.bayes as classic_bayes
import tidyval.classic.boosting as classic_boosting
import tidyval.classic.bootstrap_trees as classic_bootstrap_trees
import tidyval.classic.c5 as classic_c5
import tidyval.classic.clusters as classic_clusters
import tidyval.classic.components as classic_components
import tidyval.classic.conditional as classic_conditional
import tidyval.classic.curves as classic_curves
import tidyval.classic.cutoffs as classic_cutoffs
import tidyval.classic.density_bayes as classic_density_bayes
import tidyval.classic.discriminant as classic_discriminant
import tidyval.classic.elastic_net_results as classic_elastic_net_results
import tidyval.classic.forests as classic_forests
import tidyval.classic.gradient_boosting as classic_gradient_boosting
import tidyval.classic.inference as classic_inference
import tidyval.classic.influence as classic_influence
import tidyval.classic.local as classic_local
import tidyval.classic.mars as classic_mars
import tidyval.classic.measures as classic_measures
import tidyval.classic.medoids as classic_medoids
import tidyval.classic.networks as classic_networks
import tidyval.classic.neural as classic_neural
import tidyval.classic.nonlinear as classic_nonlinear
import tidyval.classic.ordinal as classic_ordinal
import tidyval.classic.partitioning as classic_partitioning
import tidyval.classic.penalised_smooths as classic_penalised_smooths
import tidyval.classic.principal as classic_principal
import tidyval.classic.resampling as classic_resampling
import tidyval.classic.scaling as classic_scaling
import tidyval.classic.splines as classic_splines
import tidyval.classic.stepwise as classic_stepwise
import tidyval.classic.subsets as classic_subsets
import tidyval.classic.support_vectors as classic_support_vectors
import tidyval.classic.tree_pruning as classic_tree_pruning
import tidyval.classic.trees as classic_trees
import tidyval.classic.tuning as classic_tuning
import tidyval.classic.variance as classic_variance
import tidyval.classic.voting_trees as classic_voting_trees
import tidyval.clusters.extractors as clusters_extractors
import tidyval.clusters.metrics as clusters_metrics
import tidyval.clusters.search as clusters_search
import tidyval.dials.grids as dials_grids
import tidyval.dials.parameter as dials_parameter
import tidyval.dials.parameter_set as dials_parameter_set
import tidyval.inference.conclusions as inference_conclusions
import tidyval.inference.hypotheses as inference_hypotheses
import tidyval.inference.regression as inference_regression
import tidyval.inference.simulation as inference_simulation
import tidyval.inference.statistics as inference_statistics
import tidyval.inference.theory as inference_theory
import tidyval.parsnip.fitting as parsnip_fitting
import tidyval.parsnip.prediction as parsnip_prediction
import tidyval.parsnip.spec as parsnip_spec
import tidyval.parsnip.stats as parsnip_stats
import tidyval.parsnip.stats_reading as parsnip_stats_reading
import tidyval.parsnip.stats_tables as parsnip_stats_tables
import tidyval.plots.boundaries as plots_boundaries
import tidyval.plots.calibration as plots_calibration
import tidyval.plots.caret as plots_caret
import tidyval.plots.classic as plots_classic
import tidyval.plots.classic_effects as plots_classic_effects
import tidyval.plots.clusters as plots_clusters
import tidyval.plots.comparisons as plots_comparisons
import tidyval.plots.diagnostics as plots_diagnostics
import tidyval.plots.ensembles as plots_ensembles
import tidyval.plots.forests as plots_forests
import tidyval.plots.inference as plots_inference
import tidyval.plots.metrics as plots_metrics
import tidyval.plots.models as plots_models
import tidyval.plots.resamples as plots_resamples
import tidyval.plots.searches as plots_searches
import tidyval.plots.trees as plots_trees
import tidyval.postprocess.adjustments as postprocess_adjustments
import tidyval.postprocess.running as postprocess_running
import tidyval.recipes.define as recipes_define
import tidyval.recipes.reports as recipes_reports
import tidyval.recipes.roles as recipes_roles
import tidyval.recipes.running as recipes_running
import tidyval.recipes.steps.balance as recipes_steps_balance
import tidyval.recipes.steps.basis as recipes_steps_basis
import tidyval.recipes.steps.bins as recipes_steps_bins
import tidyval.recipes.steps.borders as recipes_steps_borders
import tidyval.recipes.steps.checks as recipes_steps_checks
import tidyval.recipes.steps.columns as recipes_steps_columns
import tidyval.recipes.steps.combine as recipes_steps_combine
import tidyval.recipes.steps.convert as recipes_steps_convert
import tidyval.recipes.steps.dates as recipes_steps_dates
import tidyval.recipes.steps.distribution as recipes_steps_distribution
import tidyval.recipes.steps.dummy as recipes_steps_dummy
import tidyval.recipes.steps.evidence as recipes_steps_evidence
import tidyval.recipes.steps.filters as recipes_steps_filters
import tidyval.recipes.steps.hashing as recipes_steps_hashing
import tidyval.recipes.steps.ica as recipes_steps_ica
import tidyval.recipes.steps.impute as recipes_steps_impute
import tidyval.recipes.steps.impute_bag as recipes_steps_impute_bag
import tidyval.recipes.steps.impute_from_others as recipes_steps_impute_from_others
import tidyval.recipes.steps.missing as recipes_steps_missing
import tidyval.recipes.steps.mutate as recipes_steps_mutate
import tidyval.recipes.steps.normal_scores as recipes_steps_normal_scores
import tidyval.recipes.steps.pca as recipes_steps_pca
import tidyval.recipes.steps.pls as recipes_steps_pls
import tidyval.recipes.steps.relabel as recipes_steps_relabel
import tidyval.recipes.steps.rose as recipes_steps_rose
import tidyval.recipes.steps.rows as recipes_steps_rows
import tidyval.recipes.steps.scale as recipes_steps_scale
import tidyval.recipes.steps.screening as recipes_steps_screening
import tidyval.recipes.steps.series as recipes_steps_series
import tidyval.recipes.steps.target as recipes_steps_target
import tidyval.recipes.steps.term_counts as recipes_steps_term_counts
import tidyval.recipes.steps.tokens as recipes_steps_tokens
import tidyval.recipes.steps.transform as recipes_steps_transform
import tidyval.recipes.steps.transformer as recipes_steps_transformer
import tidyval.rsample.inspection as rsample_inspection
import tidyval.rsample.intervals as rsample_intervals
import tidyval.rsample.mapping as rsample_mapping
import tidyval.rsample.rset as rsample_rset
import tidyval.rsample.split as rsample_split
import tidyval.rsample.validation_sets as rsample_validation_sets
import tidyval.stacking.blend as stacking_blend
import tidyval.stacking.candidates as stacking_candidates
import tidyval.tuning.annealing as tuning_annealing
import tidyval.tuning.bayes as tuning_bayes
import tidyval.tuning.collect as tuning_collect
import tidyval.tuning.final_fit as tuning_final_fit
import tidyval.tuning.finalizing as tuning_finalizing
import tidyval.tuning.grid as tuning_grid
import tidyval.tuning.nested as tuning_nested
import tidyval.tuning.predictions as tuning_predictions
import tidyval.tuning.racing as tuning_racing
import tidyval.tuning.selection as tuning_selection
import tidyval.tuning.set_results as tuning_set_results
import tidyval.tuning.sets as tuning_sets
import tidyval.workflows.building as workflows_building
import tidyval.workflows.extractors as workflows_extractors
import tidyval.workflows.fitting as workflows_fitting
import tidyval.workflows.for_sklearn as workflows_for_sklearn
import tidyval.yardstick.confusion as yardstick_confusion
from tidyval.verbs.record import Recorded

class AovVerbs(Recorded):
    TukeyHSD = classic_variance.TukeyHSD
    summary = classic_variance.summary
    tidy = classic_variance.tidy

class BoosterVerbs(Recorded):
    predict = classic_gradient_boosting.predict

class BootVerbs(Recorded):
    autoplot = plots_classic.autoplot
    boot_ci = classic_resampling.boot_ci
    tidy = classic_resampling.tidy

class BoxCoxVerbs(Recorded):
    predict = caret_box_cox.predict

class C5Verbs(Recorded):
    C5imp = classic_c5.C5imp
    predict = classic_c5.predict
    summary = classic_c5.summary

class C5FitVerbs(Recorded):
    summary = classic_c5.summary

class ConfMatVerbs(Recorded):
    autoplot = plots_metrics.autoplot
    summary = yardstick_confusion.summary
    tidy = yardstick_confusion.tidy

class ConformalVerbs(Recorded):
    predict = assess_conformal.predict

class ConformalQuantilesVerbs(Recorded):
    predict = assess_conformal_quantiles.predict

class ConfusionMatrixVerbs(Recorded):
    tidy = caret_class_tables.tidy

class CtreeVerbs(Recorded):
    predict = classic_conditional.predict

class CvGlmnetVerbs(Recorded):
    autoplot = plots_classic.autoplot
    coef = classic_elastic_net_results.coef
    glance = classic_elastic_net_results.glance
    predict = classic_elastic_net_results.predict
    tidy = classic_elastic_net_results.tidy

class DataStackVerbs(Recorded):
    add_candidates = stacking_candidates.add_candidates
    blend_predictions = stacking_blend.blend_predictions
    collect_parameters = stacking_blend.collect_parameters

class DescentFitVerbs(Recorded):
    autoplot = plots_models.autoplot

class DifferencesVerbs(Recorded):
    summary = caret_comparison.summary

class DiscriminantVerbs(Recorded):
    autoplot = plots_classic_effects.autoplot
    predict = classic_discriminant.predict

class DistVerbs(Recorded):
    cmdscale = classic_scaling.cmdscale
    hclust = classic_clusters.hclust
    pam = classic_medoids.pam

class DummyVarsVerbs(Recorded):
    predict = caret_dummies.predict

class EarthVerbs(Recorded):
    coef = classic_mars.coef
    evimp = classic_mars.evimp
    predict = classic_mars.predict
    summary = classic_mars.summary

class GamVerbs(Recorded):
    AIC = classic_measures.AIC
    BIC = classic_measures.BIC
    anova = classic_additive_tables.anova
    autoplot = plots_classic_effects.autoplot
    coef = classic_additive.coef
    fitted = classic_additive.fitted
    glance = classic_measures.glance
    logLik = classic_measures.logLik
    plot_Gam = plots_classic_effects.plot_Gam
    predict = classic_additive.predict
    residuals = classic_additive.residuals
    summary = classic_additive_tables.summary
    vcov = classic_measures.vcov

class GbmVerbs(Recorded):
    autoplot = plots_classic_effects.autoplot
    gbm_perf = classic_boosting.gbm_perf
    predict = classic_boosting.predict
    summary = classic_boosting.summary

class GlmnetVerbs(Recorded):
    autoplot = plots_classic.autoplot
    coef = classic_elastic_net_results.coef
    glance = classic_elastic_net_results.glance
    predict = classic_elastic_net_results.predict
    tidy = classic_elastic_net_results.tidy

class GlmnetFitVerbs(Recorded):
    autoplot = plots_models.autoplot

class HclustVerbs(Recorded):
    autoplot = plots_classic.autoplot
    cutree = classic_clusters.cutree

class HierarchyFitVerbs(Recorded):
    autoplot = plots_clusters.autoplot

class HypothesisTestVerbs(Recorded):
    tidy = classic_inference.tidy

class InferenceVerbs(Recorded):
    assume = inference_theory.assume
    calculate = inference_statistics.calculate
    fit = inference_regression.fit
    generate = inference_simulation.generate
    hypothesize = inference_hypotheses.hypothesize
    visualize = plots_inference.visualize

class IpredBagVerbs(Recorded):
    predict = classic_bootstrap_trees.predict

class KMeansFitVerbs(Recorded):
    autoplot = plots_clusters.autoplot

class KlarBayesVerbs(Recorded):
    predict = classic_density_bayes.predict

class KmeansVerbs(Recorded):
    augment = classic_clusters.augment
    glance = classic_clusters.glance
    tidy = classic_clusters.tidy

class KnnVerbs(Recorded):
    predict = caret_neighbors.predict

class KsvmVerbs(Recorded):
    autoplot = plots_classic_effects.autoplot
    predict = classic_support_vectors.predict

class LastFitVerbs(Recorded):
    extract_fit_engine = tuning_final_fit.extract_fit_engine
    extract_fit_parsnip = tuning_final_fit.extract_fit_parsnip
    int_refit = assess_intervals.int_refit

class LinearModelVerbs(Recorded):
    AIC = parsnip_stats_tables.AIC
    BIC = parsnip_stats_tables.BIC
    anova = parsnip_stats_tables.anova
    augment = parsnip_stats_reading.augment
    autoplot = plots_diagnostics.autoplot
    coef = parsnip_stats_reading.coef
    confint = parsnip_stats_reading.confint
    cooks_distance = classic_influence.cooks_distance
    dfbetas = classic_influence.dfbetas
    dffits = classic_influence.dffits
    fitted = parsnip_stats_reading.fitted
    glance = parsnip_stats_reading.glance
    hatvalues = classic_influence.hatvalues
    logLik = classic_measures.logLik
    plot_Gam = plots_classic_effects.plot_Gam
    predict = parsnip_stats_reading.predict
    residuals = parsnip_stats_reading.residuals
    rstandard = classic_influence.rstandard
    rstudent = classic_influence.rstudent
    sigma = classic_influence.sigma
    step = classic_stepwise.step
    stepAIC = classic_stepwise.stepAIC
    summary = parsnip_stats_tables.summary
    tidy = parsnip_stats_reading.tidy
    update = parsnip_stats.update
    vcov = classic_influence.vcov
    vif = classic_influence.vif

class LoessVerbs(Recorded):
    predict = classic_local.predict

class ModelFitVerbs(Recorded):
    augment = parsnip_prediction.augment
    autoplot = plots_models.autoplot
    extract_centroids = clusters_extractors.extract_centroids
    extract_cluster_assignment = clusters_extractors.extract_cluster_assignment
    extract_fit_engine = parsnip_stats.extract_fit_engine
    extract_fit_summary = clusters_extractors.extract_fit_summary
    extract_spec_parsnip = parsnip_fitting.extract_spec_parsnip
    glance = parsnip_fitting.glance
    multi_predict = parsnip_prediction.multi_predict
    plot_boundary = plots_boundaries.plot_boundary
    predict = parsnip_prediction.predict
    silhouette = clusters_metrics.silhouette
    silhouette_avg = clusters_metrics.silhouette_avg
    sse_ratio = clusters_metrics.sse_ratio
    sse_total = clusters_metrics.sse_total
    sse_within = clusters_metrics.sse_within
    sse_within_total = clusters_metrics.sse_within_total
    tidy = parsnip_fitting.tidy

class ModelSpecVerbs(Recorded):
    extract_parameter_dials = workflows_extractors.extract_parameter_dials
    extract_parameter_set_dials = workflows_extractors.extract_parameter_set_dials
    finalize_model = tuning_finalizing.finalize_model
    fit = parsnip_fitting.fit
    fit_resamples = tuning_grid.fit_resamples
    fit_xy = parsnip_fitting.fit_xy
    last_fit = tuning_final_fit.last_fit
    nested_tune_grid = tuning_nested.nested_tune_grid
    set_args = parsnip_spec.set_args
    set_engine = parsnip_spec.set_engine
    set_mode = parsnip_spec.set_mode
    translate = parsnip_spec.translate
    tune_bayes = tuning_bayes.tune_bayes
    tune_cluster = clusters_search.tune_cluster
    tune_grid = tuning_grid.tune_grid
    tune_race_anova = tuning_racing.tune_race_anova
    tune_sim_anneal = tuning_annealing.tune_sim_anneal
    update = parsnip_spec.update

class ModelStackVerbs(Recorded):
    augment = stacking_blend.augment
    autoplot = plots_ensembles.autoplot
    collect_parameters = stacking_blend.collect_parameters
    fit_members = stacking_blend.fit_members
    predict = stacking_blend.predict
    tidy = stacking_blend.tidy

class MultinomVerbs(Recorded):
    AIC = classic_measures.AIC
    BIC = classic_measures.BIC
    coef = classic_networks.coef
    glance = classic_measures.glance
    logLik = classic_measures.logLik
    predict = classic_networks.predict
    summary = classic_networks.summary
    tidy = classic_networks.tidy

class MvrVerbs(Recorded):
    MSEP = classic_components.MSEP
    R2 = classic_components.R2
    RMSEP = classic_components.RMSEP
    coef = classic_components.coef
    explvar = classic_components.explvar
    predict = classic_components.predict
    summary = classic_components.summary
    validationplot = plots_classic.validationplot

class NaiveBayesVerbs(Recorded):
    predict = classic_bayes.predict

class NeuralnetVerbs(Recorded):
    predict = classic_neural.predict

class NlsVerbs(Recorded):
    AIC = classic_measures.AIC
    BIC = classic_measures.BIC
    augment = classic_nonlinear.augment
    coef = classic_nonlinear.coef
    confint = classic_nonlinear.confint
    fitted = classic_nonlinear.fitted
    glance = classic_nonlinear.glance
    logLik = classic_measures.logLik
    predict = classic_nonlinear.predict
    residuals = classic_nonlinear.residuals
    summary = classic_nonlinear.summary
    tidy = classic_nonlinear.tidy
    vcov = classic_measures.vcov

class NnetVerbs(Recorded):
    predict = classic_networks.predict

class NullDistributionVerbs(Recorded):
    get_confidence_interval = inference_conclusions.get_confidence_interval
    get_p_value = inference_conclusions.get_p_value
    visualize = plots_inference.visualize

class PackagedBayesVerbs(Recorded):
    predict = classic_density_bayes.predict

class PamVerbs(Recorded):
    silhouette = classic_medoids.silhouette

class ParameterVerbs(Recorded):
    finalize = dials_parameter_set.finalize
    grid_latin_hypercube = dials_grids.grid_latin_hypercube
    grid_max_entropy = dials_grids.grid_max_entropy
    grid_random = dials_grids.grid_random
    grid_regular = dials_grids.grid_regular
    grid_space_filling = dials_grids.grid_space_filling
    range_get = dials_parameter.range_get
    range_set = dials_parameter.range_set
    value_sample = dials_parameter.value_sample
    value_seq = dials_parameter.value_seq
    value_set = dials_parameter.value_set

class ParameterSetVerbs(Recorded):
    extract_parameter_dials = workflows_extractors.extract_parameter_dials
    finalize = dials_parameter_set.finalize
    grid_latin_hypercube = dials_grids.grid_latin_hypercube
    grid_max_entropy = dials_grids.grid_max_entropy
    grid_random = dials_grids.grid_random
    grid_regular = dials_grids.grid_regular
    grid_space_filling = dials_grids.grid_space_filling
    update = dials_parameter_set.update

class PenalisedGamVerbs(Recorded):
    AIC = classic_measures.AIC
    BIC = classic_measures.BIC
    fitted = classic_penalised_smooths.fitted
    glance = classic_measures.glance
    logLik = classic_measures.logLik
    predict = classic_penalised_smooths.predict
    summary = classic_penalised_smooths.summary

class PerformanceVerbs(Recorded):
    autoplot = plots_classic.autoplot

class PolrVerbs(Recorded):
    AIC = classic_measures.AIC
    BIC = classic_measures.BIC
    coef = classic_ordinal.coef
    glance = classic_measures.glance
    logLik = classic_measures.logLik
    predict = classic_ordinal.predict
    summary = classic_ordinal.summary
    vcov = classic_measures.vcov

class PrcompVerbs(Recorded):
    augment = classic_principal.augment
    autoplot = plots_classic.autoplot
    biplot = plots_classic.biplot
    predict = classic_principal.predict
    summary = classic_principal.summary
    tidy = classic_principal.tidy

class PreProcessVerbs(Recorded):
    predict = caret_preprocessing.predict

class PredictionVerbs(Recorded):
    performance = classic_cutoffs.performance

class PrincompVerbs(Recorded):
    summary = classic_scaling.summary

class RaceResultsVerbs(Recorded):
    plot_race = plots_comparisons.plot_race

class RandomForestVerbs(Recorded):
    autoplot = plots_forests.autoplot
    importance = classic_forests.importance
    predict = classic_forests.predict
    varImpPlot = plots_classic.varImpPlot

class RangerVerbs(Recorded):
    importance = classic_forests.importance
    predict = classic_forests.predict

class RecipeVerbs(Recorded):
    add_role = recipes_roles.add_role
    bake = recipes_running.bake
    check_class = recipes_steps_checks.check_class
    check_cols = recipes_steps_checks.check_cols
    check_missing = recipes_steps_checks.check_missing
    check_new_values = recipes_steps_checks.check_new_values
    check_range = recipes_steps_checks.check_range
    extract_parameter_dials = workflows_extractors.extract_parameter_dials
    extract_parameter_set_dials = workflows_extractors.extract_parameter_set_dials
    finalize_recipe = tuning_finalizing.finalize_recipe
    juice = recipes_running.juice
    prep = recipes_running.prep
    remove_role = recipes_roles.remove_role
    settled = recipes_define.settled
    step_BoxCox = recipes_steps_distribution.step_BoxCox
    step_YeoJohnson = recipes_steps_distribution.step_YeoJohnson
    step_adasyn = recipes_steps_borders.step_adasyn
    step_arrange = recipes_steps_rows.step_arrange
    step_bin2factor = recipes_steps_convert.step_bin2factor
    step_bs = recipes_steps_basis.step_bs
    step_center = recipes_steps_scale.step_center
    step_corr = recipes_steps_filters.step_corr
    step_cut = recipes_steps_bins.step_cut
    step_date = recipes_steps_dates.step_date
    step_discretize = recipes_steps_bins.step_discretize
    step_downsample = recipes_steps_balance.step_downsample
    step_dummy = recipes_steps_dummy.step_dummy
    step_dummy_hash = recipes_steps_hashing.step_dummy_hash
    step_factor2string = recipes_steps_convert.step_factor2string
    step_filter = recipes_steps_rows.step_filter
    step_filter_missing = recipes_steps_missing.step_filter_missing
    step_harmonic = recipes_steps_series.step_harmonic
    step_holiday = recipes_steps_dates.step_holiday
    step_ica = recipes_steps_ica.step_ica
    step_impute_bag = recipes_steps_impute_bag.step_impute_bag
    step_impute_knn = recipes_steps_impute_from_others.step_impute_knn
    step_impute_linear = recipes_steps_impute_from_others.step_impute_linear
    step_impute_lower = recipes_steps_impute.step_impute_lower
    step_impute_mean = recipes_steps_impute.step_impute_mean
    step_impute_median = recipes_steps_impute.step_impute_median
    step_impute_mode = recipes_steps_impute.step_impute_mode
    step_impute_roll = recipes_steps_impute.step_impute_roll
    step_indicate_na = recipes_steps_missing.step_indicate_na
    step_integer = recipes_steps_convert.step_integer
    step_interact = recipes_steps_combine.step_interact
    step_intercept = recipes_steps_series.step_intercept
    step_inverse = recipes_steps_transform.step_inverse
    step_invlogit = recipes_steps_transform.step_invlogit
    step_kpca_rbf = recipes_steps_pca.step_kpca_rbf
    step_lag = recipes_steps_series.step_lag
    step_lencode_glm = recipes_steps_target.step_lencode_glm
    step_lencode_mixed = recipes_steps_target.step_lencode_mixed
    step_lincomb = recipes_steps_filters.step_lincomb
    step_log = recipes_steps_transform.step_log
    step_logit = recipes_steps_transform.step_logit
    step_mutate = recipes_steps_mutate.step_mutate
    step_mutate_at = recipes_steps_mutate.step_mutate_at
    step_naomit = recipes_steps_missing.step_naomit
    step_ngram = recipes_steps_tokens.step_ngram
    step_normalize = recipes_steps_scale.step_normalize
    step_novel = recipes_steps_relabel.step_novel
    step_ns = recipes_steps_basis.step_ns
    step_num2factor = recipes_steps_convert.step_num2factor
    step_nzv = recipes_steps_filters.step_nzv
    step_orderNorm = recipes_steps_normal_scores.step_orderNorm
    step_ordinalscore = recipes_steps_convert.step_ordinalscore
    step_other = recipes_steps_relabel.step_other
    step_pca = recipes_steps_pca.step_pca
    step_percentile = recipes_steps_distribution.step_percentile
    step_pls = recipes_steps_pls.step_pls
    step_poly = recipes_steps_basis.step_poly
    step_range = recipes_steps_scale.step_range
    step_ratio = recipes_steps_combine.step_ratio
    step_relevel = recipes_steps_relabel.step_relevel
    step_relu = recipes_steps_transform.step_relu
    step_rename = recipes_steps_columns.step_rename
    step_rm = recipes_steps_columns.step_rm
    step_rose = recipes_steps_rose.step_rose
    step_sample = recipes_steps_rows.step_sample
    step_scale = recipes_steps_scale.step_scale
    step_select = recipes_steps_columns.step_select
    step_select_top = recipes_steps_screening.step_select_top
    step_sklearn = recipes_steps_transformer.step_sklearn
    step_slice = recipes_steps_rows.step_slice
    step_smote = recipes_steps_balance.step_smote
    step_spatialsign = recipes_steps_transform.step_spatialsign
    step_spline_b = recipes_steps_basis.step_spline_b
    step_spline_natural = recipes_steps_basis.step_spline_natural
    step_sqrt = recipes_steps_transform.step_sqrt
    step_stem = recipes_steps_tokens.step_stem
    step_stopwords = recipes_steps_tokens.step_stopwords
    step_string2factor = recipes_steps_convert.step_string2factor
    step_target_encode = recipes_steps_target.step_target_encode
    step_texthash = recipes_steps_term_counts.step_texthash
    step_tf = recipes_steps_term_counts.step_tf
    step_tfidf = recipes_steps_term_counts.step_tfidf
    step_time = recipes_steps_dates.step_time
    step_tokenfilter = recipes_steps_tokens.step_tokenfilter
    step_tokenize = recipes_steps_tokens.step_tokenize
    step_tomek = recipes_steps_borders.step_tomek
    step_unknown = recipes_steps_relabel.step_unknown
    step_unorder = recipes_steps_relabel.step_unorder
    step_upsample = recipes_steps_balance.step_upsample
    step_woe = recipes_steps_evidence.step_woe
    step_zv = recipes_steps_filters.step_zv
    summary = recipes_reports.summary
    tidy = recipes_reports.tidy
    to_sklearn = workflows_for_sklearn.to_sklearn
    train = caret_training.train
    update_role = recipes_roles.update_role
    update_role_requirements = recipes_roles.update_role_requirements
    workflow = workflows_building.workflow

class RegsubsetsVerbs(Recorded):
    autoplot = plots_classic.autoplot
    coef = classic_subsets.coef
    predict = classic_subsets.predict
    summary = classic_subsets.summary
    tidy = classic_subsets.tidy

class ResamplesVerbs(Recorded):
    autoplot = plots_caret.autoplot
    diff = caret_comparison.diff
    modelCor = caret_comparison.modelCor
    summary = caret_comparison.summary

class RfeVerbs(Recorded):
    predict = caret_elimination.predict
    predictors = caret_importance.predictors

class RocVerbs(Recorded):
    autoplot = plots_classic.autoplot
    ci_auc = classic_curves.ci_auc
    coords = classic_curves.coords

class RpartVerbs(Recorded):
    autoplot = plots_classic.autoplot
    extract_fit_engine = classic_partitioning.extract_fit_engine
    plotcp = plots_classic.plotcp
    predict = classic_partitioning.predict
    printcp = classic_partitioning.printcp
    prune = classic_partitioning.prune
    residuals = classic_partitioning.residuals

class RpartFitVerbs(Recorded):
    autoplot = plots_trees.autoplot

class RsetVerbs(Recorded):
    autoplot = plots_resamples.autoplot
    check_leakage = assess_leakage.check_leakage
    get_rsplit = rsample_rset.get_rsplit
    int_bca = rsample_intervals.int_bca
    int_pctl = rsample_intervals.int_pctl
    int_t = rsample_intervals.int_t
    map_splits = rsample_mapping.map_splits
    reshuffle_rset = rsample_inspection.reshuffle_rset
    reverse_splits = rsample_inspection.reverse_splits
    tidy = rsample_inspection.tidy

class SmoothSplineVerbs(Recorded):
    predict = classic_splines.predict

class SplitVerbs(Recorded):
    analysis = rsample_split.analysis
    assessment = rsample_split.assessment
    autoplot = plots_resamples.autoplot
    check_leakage = assess_leakage.check_leakage
    complement = rsample_split.complement
    reverse_splits = rsample_inspection.reverse_splits
    testing = rsample_split.testing
    tidy = rsample_inspection.tidy
    training = rsample_split.training
    validation = rsample_split.validation

class SvmVerbs(Recorded):
    autoplot = plots_classic_effects.autoplot
    predict = classic_support_vectors.predict
    summary = classic_support_vectors.summary

class SvmFitVerbs(Recorded):
    autoplot = plots_models.autoplot

class TailorVerbs(Recorded):
    adjust_equivocal_zone = postprocess_adjustments.adjust_equivocal_zone
    adjust_numeric_calibration = postprocess_adjustments.adjust_numeric_calibration
    adjust_numeric_range = postprocess_adjustments.adjust_numeric_range
    adjust_predictions_custom = postprocess_adjustments.adjust_predictions_custom
    adjust_probability_calibration = postprocess_adjustments.adjust_probability_calibration
    adjust_probability_threshold = postprocess_adjustments.adjust_probability_threshold
    extract_parameter_dials = workflows_extractors.extract_parameter_dials
    extract_parameter_set_dials = workflows_extractors.extract_parameter_set_dials
    finalize_tailor = tuning_finalizing.finalize_tailor
    fit = postprocess_running.fit
    predict = postprocess_running.predict
    tidy = postprocess_running.tidy

class ThreeWaySplitVerbs(Recorded):
    autoplot = plots_resamples.autoplot
    check_leakage = assess_leakage.check_leakage
    testing = rsample_split.testing
    training = rsample_split.training
    validation = rsample_split.validation
    validation_set = rsample_validation_sets.validation_set

class TrainVerbs(Recorded):
    autoplot = plots_caret.autoplot
    fitted = caret_result.fitted
    getTrainPerf = caret_result.getTrainPerf
    predict = caret_result.predict
    predictors = caret_importance.predictors
    residuals = caret_result.residuals
    summary = caret_result.summary
    thresholder = caret_thresholds.thresholder
    varImp = caret_importance.varImp

class TreeVerbs(Recorded):
    autoplot = plots_classic.autoplot
    cv_tree = classic_tree_pruning.cv_tree
    predict = classic_trees.predict
    prune_misclass = classic_tree_pruning.prune_misclass
    prune_tree = classic_tree_pruning.prune_tree
    residuals = classic_trees.residuals
    summary = classic_trees.summary

class TuneResultsVerbs(Recorded):
    augment = tuning_predictions.augment
    autoplot = plots_searches.autoplot
    cal_apply = assess_calibration.cal_apply
    cal_estimate_isotonic = assess_calibration.cal_estimate_isotonic
    cal_estimate_linear = assess_calibration.cal_estimate_linear
    cal_estimate_logistic = assess_calibration.cal_estimate_logistic
    cal_plot_breaks = plots_calibration.cal_plot_breaks
    cal_plot_logistic = plots_calibration.cal_plot_logistic
    cal_plot_regression = plots_calibration.cal_plot_regression
    cal_plot_windowed = plots_calibration.cal_plot_windowed
    collect_extracts = tuning_collect.collect_extracts
    collect_metrics = tuning_collect.collect_metrics
    collect_notes = tuning_collect.collect_notes
    collect_predictions = tuning_predictions.collect_predictions
    compare_models = assess_comparison.compare_models
    compute_metrics = tuning_predictions.compute_metrics
    conf_mat_resampled = tuning_predictions.conf_mat_resampled
    extract_postprocessor = tuning_final_fit.extract_postprocessor
    extract_preprocessor = tuning_final_fit.extract_preprocessor
    extract_recipe = tuning_final_fit.extract_recipe
    extract_spec_parsnip = tuning_final_fit.extract_spec_parsnip
    extract_workflow = tuning_final_fit.extract_workflow
    fit_best = tuning_final_fit.fit_best
    int_conformal_cv = assess_conformal.int_conformal_cv
    int_pctl = assess_intervals.int_pctl
    select_best = tuning_selection.select_best
    select_by_one_std_err = tuning_selection.select_by_one_std_err
    select_by_pct_loss = tuning_selection.select_by_pct_loss
    show_best = tuning_selection.show_best
    threshold_perf = assess_thresholds.threshold_perf

class TunedVerbs(Recorded):
    summary = classic_tuning.summary

class VarImpVerbs(Recorded):
    autoplot = plots_caret.autoplot

class VariablesVerbs(Recorded):
    workflow = workflows_building.workflow

class VotingTreesVerbs(Recorded):
    predict = classic_voting_trees.predict

class WorkflowVerbs(Recorded):
    add_case_weights = workflows_building.add_case_weights
    add_formula = workflows_building.add_formula
    add_model = workflows_building.add_model
    add_recipe = workflows_building.add_recipe
    add_tailor = workflows_building.add_tailor
    add_variables = workflows_building.add_variables
    augment = workflows_fitting.augment
    autoplot = plots_models.autoplot
    bias_variance = assess_decomposition.bias_variance
    bootstrap_error = assess_bootstrap.bootstrap_error
    extract_centroids = clusters_extractors.extract_centroids
    extract_cluster_assignment = clusters_extractors.extract_cluster_assignment
    extract_fit_engine = workflows_extractors.extract_fit_engine
    extract_fit_parsnip = workflows_extractors.extract_fit_parsnip
    extract_fit_summary = clusters_extractors.extract_fit_summary
    extract_parameter_dials = workflows_extractors.extract_parameter_dials
    extract_parameter_set_dials = workflows_extractors.extract_parameter_set_dials
    extract_postprocessor = workflows_extractors.extract_postprocessor
    extract_preprocessor = workflows_extractors.extract_preprocessor
    extract_recipe = workflows_extractors.extract_recipe
    extract_spec_parsnip = workflows_extractors.extract_spec_parsnip
    extract_tailor = workflows_extractors.extract_tailor
    finalize_workflow = tuning_finalizing.finalize_workflow
    fit = workflows_fitting.fit
    fit_resamples = tuning_grid.fit_resamples
    glance = workflows_fitting.glance
    int_conformal_quantile = assess_conformal_quantiles.int_conformal_quantile
    int_conformal_split = assess_conformal.int_conformal_split
    is_trained_workflow = workflows_extractors.is_trained_workflow
    last_fit = tuning_final_fit.last_fit
    learning_curve = assess_curves.learning_curve
    nested_tune_grid = tuning_nested.nested_tune_grid
    plot_boundary = plots_boundaries.plot_boundary
    predict = workflows_fitting.predict
    remove_case_weights = workflows_building.remove_case_weights
    remove_formula = workflows_building.remove_formula
    remove_model = workflows_building.remove_model
    remove_recipe = workflows_building.remove_recipe
    remove_tailor = workflows_building.remove_tailor
    remove_variables = workflows_building.remove_variables
    silhouette = clusters_metrics.silhouette
    silhouette_avg = clusters_metrics.silhouette_avg
    sse_ratio = clusters_metrics.sse_ratio
    sse_total = clusters_metrics.sse_total
    sse_within = clusters_metrics.sse_within
    sse_within_total = clusters_metrics.sse_within_total
    tidy = workflows_fitting.tidy
    to_sklearn = workflows_for_sklearn.to_sklearn
    tune_bayes = tuning_bayes.tune_bayes
    tune_cluster = clusters_search.tune_cluster
    tune_grid = tuning_grid.tune_grid
    tune_race_anova = tuning_racing.tune_race_anova
    tune_sim_anneal = tuning_annealing.tune_sim_anneal
    update_case_weights = workflows_building.update_case_weights
    update_formula = workflows_building.update_formula
    update_model = workflows_building.update_model
    update_recipe = workflows_building.update_recipe
    update_tailor = workflows_building.update_tailor
    update_variables = workflows_building.update_variables
    validation_curve = assess_curves.validation_curve

class WorkflowSetVerbs(Recorded):
    autoplot = plots_comparisons.autoplot
    collect_extracts = tuning_set_results.collect_extracts
    collect_metrics = tuning_set_results.collect_metrics
    collect_notes = tuning_set_results.collect_notes
    collect_predictions = tuning_set_results.collect_predictions
    compare_models = assess_comparison.compare_models
    extract_parameter_set_dials = tuning_set_results.extract_parameter_set_dials
    extract_preprocessor = tuning_set_results.extract_preprocessor
    extract_spec_parsnip = tuning_set_results.extract_spec_parsnip
    extract_workflow = tuning_set_results.extract_workflow
    extract_workflow_set_result = tuning_set_results.extract_workflow_set_result
    fit_best = tuning_set_results.fit_best
    option_add = tuning_sets.option_add
    option_remove = tuning_sets.option_remove
    rank_results = tuning_set_results.rank_results
    workflow_map = tuning_sets.workflow_map
